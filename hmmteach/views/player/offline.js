function contentOf({ type, textContent }) {
  if (type === "application/json") return textContent;
  const packed = new Blob([Uint8Array.from(atob(textContent), (letter) => letter.charCodeAt(0))]);
  return new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

// Stands in for anywidget's model, where every page is already in the document.
for (const el of document.querySelectorAll("[data-hmm-player]")) {
  const data = await contentOf(el.firstElementChild);
  const { step, reading } = JSON.parse(data);
  const state = { data, step, reading };
  const ignore = () => {};
  const set = (name, value) => (state[name] = value);
  render({ el, model: { get: (name) => state[name], set, on: ignore, send: ignore, save_changes: ignore } });
}
