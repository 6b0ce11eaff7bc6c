// Shows a scene, and reports drags, clicks, keys and pinches in the scene's own coordinates.
// It also reports how much room there is for the scene.
const KEYS = { ArrowLeft: "left", ArrowRight: "right", "+": "in", "=": "in", "-": "out", Home: "whole" };

function render({ model, el }) {
  const picture = document.createElement("div");
  const band = document.createElement("div");
  el.classList.add("hmm", "mathjax_ignore", "hmm-zoom");
  keepKeysFromNotebook(el);
  el.tabIndex = 0;
  el.role = "group";
  el.ariaLabel = "Plus and minus zoom, the arrow keys move, and Home shows the whole picture.";
  band.className = "hmm-band";
  band.hidden = true;
  el.append(picture, band);

  const inScene = ({ clientX, clientY }) =>
    new DOMPoint(clientX, clientY).matrixTransform(picture.firstChild.getScreenCTM().inverse());
  const pointers = new Map(); // for each one that is down: its first event, and its latest
  let pinched = 0;

  const reportDrag = ({ first, latest }) =>
    model.send({ x: inScene(first).x, y: inScene(first).y, to: inScene(latest).x });
  const reportPinch = (one, other) => {
    const apart = (when) =>
      Math.hypot(one[when].clientX - other[when].clientX, one[when].clientY - other[when].clientY);
    const x = (inScene(one.first).x + inScene(other.first).x) / 2;
    model.send({ move: apart("latest") > apart("first") ? "in" : "out", x });
  };

  el.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    pointers.set(event.pointerId, { first: event, latest: event });
    el.setPointerCapture(event.pointerId);
  });
  el.addEventListener("pointermove", (event) => {
    const pointer = pointers.get(event.pointerId);
    if (!pointer) return;
    pointer.latest = event;
    const from = pointer.first.clientX;
    band.hidden = pointers.size > 1;
    band.style.left = `${Math.min(from, event.clientX) - el.getBoundingClientRect().left}px`;
    band.style.width = `${Math.abs(event.clientX - from)}px`;
  });
  el.addEventListener("pointerup", (event) => {
    if (!pointers.has(event.pointerId)) return;
    pointers.get(event.pointerId).latest = event;
    if (pointers.size > 1) reportPinch(...pointers.values());
    else reportDrag(...pointers.values());
  });
  el.addEventListener("lostpointercapture", (event) => {
    if (event.target !== el) return; // a touch starts out captured by the shape under it
    pointers.clear();
    band.hidden = true;
  });
  el.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return; // a plain wheel goes on scrolling the notebook
    event.preventDefault();
    if (event.timeStamp - pinched < 120) return;
    pinched = event.timeStamp;
    model.send({ move: event.deltaY < 0 ? "in" : "out", x: inScene(event).x });
  }, { passive: false });
  el.addEventListener("keydown", (event) => {
    if (!KEYS[event.key] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    model.send({ move: KEYS[event.key] });
  });

  const draw = () => (picture.innerHTML = model.get("html"));
  model.on("change:html", draw);
  draw();

  let width = 0;
  const resized = new ResizeObserver(() => {
    if (!el.clientWidth || el.clientWidth === width) return; // it has none while it is hidden
    width = el.clientWidth;
    model.send({ width });
  });
  resized.observe(el);
  return () => resized.disconnect();
}

export default { render };
