// In JupyterLab a stray "x" or "dd" would delete the cell. data-lm-suppress-shortcuts does not
// prevent that once a button has the focus, and it blocks saving and running, which this lets by.
function keepKeysFromNotebook(root) {
  root.addEventListener("keydown", (event) => {
    const command = event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter");
    if (!command) event.stopPropagation();
  });
}
