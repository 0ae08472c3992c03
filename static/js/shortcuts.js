// A control that announces `aria-keyshortcuts` is worked by those keys.
const OWN_ENTER = "a, summary, button:not(#patches *)";

addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.altKey || target.matches("textarea, [type=text], [type=search]")) return;
  if (key === "Enter" && target.matches(OWN_ENTER)) return;
  const modifier = event.ctrlKey ? "Control+" : event.metaKey ? "Meta+" : "";
  const pressed = CSS.escape(modifier + key);
  const control = document.querySelector(`[aria-keyshortcuts~=${pressed} i]`);
  if (!control || control.closest("dialog:not([open])")) return;
  event.preventDefault();
  // A key that is held too long must not answer for the next photo as well.
  if (!event.repeat || control.type === "button") control.click();
});
