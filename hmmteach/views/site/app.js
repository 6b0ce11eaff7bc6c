// Resolves to the Jupyter app, which JupyterLite makes some time after the page's scripts start.
async function jupyterApp() {
  while (!window.jupyterapp) await new Promise((go) => setTimeout(go, 10));
  return window.jupyterapp;
}

export const started = jupyterApp();
