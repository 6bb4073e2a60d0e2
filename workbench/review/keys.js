if (!window.gaijiKeys) {
  window.gaijiKeys = true;
  const typing = () => document.activeElement?.matches("input:not([type=checkbox]), textarea");

  // A key that is held down is one press, and must not decide glyph after glyph.
  addEventListener("keydown", event => {
    if (event.repeat && !typing() && !event.key.startsWith("Arrow")) event.stopImmediatePropagation();
  }, true);

  // After a filter is chosen or a cell is clicked, the keys belong to the queue again.
  addEventListener("keyup", event => {
    if (event.key === "Enter" && event.target.closest(".st-key-top")) event.target.blur();
  });
  addEventListener("click", event => {
    const ticked = event.detail && event.target.closest(".st-key-cells");
    if (ticked || event.target.closest("[role=option]")) setTimeout(() => document.activeElement.blur());
  }, true);

  // The form opens with its first field ready to be typed over.
  let form = null;
  new MutationObserver(() => {
    const field = document.querySelector(".st-key-form [data-testid=stTextInput] input");
    if (field && !form) {
      field.focus();
      // Streamlit fills the field a moment after it appears, which would undo one selection.
      const selecting = setInterval(() => document.activeElement === field && field.select(), 15);
      const stop = () => clearInterval(selecting);
      for (const type of ["keydown", "beforeinput", "pointerdown", "blur"]) {
        field.addEventListener(type, stop, { once: true });
      }
      setTimeout(stop, 1500);
    }
    form = field;
  }).observe(document.body, { childList: true, subtree: true });
}
