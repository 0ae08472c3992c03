// htmx swaps in no failed answer, which would leave the page looking as if nothing was asked.
const notice = Object.assign(document.createElement("p"), { className: "notice error", popover: "auto" });

let unsaved = false; // Only saving puts that right, and not the page refreshing itself.

const saves = ({ requestConfig }) => requestConfig.verb !== "get";

export function complain(text, ofSaving = false) {
  unsaved = ofSaving;
  notice.textContent = text;
  document.getElementById("messages").replaceChildren(notice);
  notice.showPopover(); // In sight wherever the page is scrolled to.
}

addEventListener("htmx:sendError", ({ detail }) =>
  complain("Tessera cannot be reached. Is it still running?", saves(detail)),
);
addEventListener("htmx:responseError", ({ detail, detail: { xhr } }) =>
  complain(
    xhr.status === 507
      ? "That was not saved: the server’s disk is full. Keep this page open, and try again once there is room."
      : `That did not work (${xhr.status} ${xhr.statusText}). Reload the page and try again.`,
    saves(detail),
  ),
);
addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful && (saves(detail) || !unsaved)) notice.remove();
});
