const GONE = "Python has stopped or restarted, so this view cannot respond. "
  + "Run the notebook down to here (in the Run menu: Run All Cells).";

function render({ model, el }) {
  el.classList.add("hmm", "mathjax_ignore", "hmm-status");
  el.setAttribute("aria-live", "polite");
  el.innerHTML = `<style>.hmm-still-${model.get("still")}{display:none}</style><div></div>`
    + `<div class="hmm-note hmm-plain hmm-gone">${GONE}</div>`;

  const draw = () => {
    el.children[1].innerHTML = model.get("html");
    el.classList.toggle("hmm-hiding", model.get("hiding"));
  };
  // ipywidgets marks a panel whose kernel has gone. Whatever was typed there would be lost.
  const freeze = () => setTimeout(() => {
    const panel = el.closest(".hmm-panel");
    const gone = panel?.classList.contains("jupyter-widgets-disconnected");
    for (const part of panel?.children ?? []) part.inert = gone && part !== el;
  });
  model.on("change:html", draw);
  model.on("change:hiding", draw);
  model.on("comm_live_update", freeze);
  draw();
  freeze();
}

export default { render };
