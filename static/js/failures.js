// htmx swaps in no failed answer, which would leave the page looking as if nothing was asked.
const notice = Object.assign(document.createElement("p"), { className: "notice error", popover: "auto" });

export function complain(text) {
  notice.textContent = text;
  document.getElementById("messages").replaceChildren(notice);
  notice.showPopover(); // In sight wherever the page is scrolled to.
}

addEventListener("htmx:sendError", () => complain("Tessera cannot be reached. Is it still running?"));
addEventListener("htmx:responseError", ({ detail: { xhr } }) =>
  complain(
    xhr.status === 507
      ? "That was not saved: the server’s disk is full. Keep this page open, and try again once there is room."
      : `That did not work (${xhr.status} ${xhr.statusText}). Reload the page and try again.`,
  ),
);
addEventListener("htmx:afterRequest", ({ detail }) => detail.successful && notice.remove());
