// Keyboard behaviour that holds in every view.

export function keepFocus() {
  // A held Enter would press a button, and then confirm the dialog that the button opens.
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());

  // When the focused element is removed, its nearest surviving card takes the focus.
  let path = [];
  addEventListener("focusin", (event) => {
    if (!event.target.closest("dialog")) path = event.composedPath();
  });
  new MutationObserver(() => {
    if (document.activeElement !== document.body || path[0]?.isConnected !== false) return;
    const card = path.find((element) => element.isConnected && element.matches?.("[tabindex='-1']"));
    (card ?? document.querySelector("main")).focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
