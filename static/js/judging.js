for (const button of document.querySelectorAll("[data-tick]")) {
  button.addEventListener("click", () => {
    for (const box of button.form.querySelectorAll('[name="similar"]')) box.checked = button.dataset.tick === "all";
  });
}
