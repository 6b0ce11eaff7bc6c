// Makes this folder an extension of JupyterLab and Notebook 7, with no build step. They expect a
// webpack "container": an object with `init` and `get`. The live site imports notebooks.js itself.
{
  const code = import(new URL("notebooks.js", document.currentScript.src));
  const files = import(new URL("files.js", document.currentScript.src));
  const plugin = {
    id: "hmmteach:notebooks",
    autoStart: true,
    async activate(app) {
      const isAutosaveOn = () => app.commands.isToggled("docmanager:toggle-autosave");
      const { exists } = await files;
      // A work folder is known by its first lesson, since the server shows no hidden file.
      const isOurs = (path) => exists(app.serviceManager.contents, path.replace(/[^/]*$/, "00-start.ipynb"));
      (await code).lookAfterNotebooks(app, { isOurs, isAutosaveOn });
    },
  };
  (window._JUPYTERLAB ??= {}).hmmteach = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
}
