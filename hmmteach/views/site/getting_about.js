// Getting from one notebook to another on a live site.

// Each new tab would keep a Python of its own, so a link to a lesson opens in this one.
function keepLinksHere(saveAll) {
  const open = window.open;
  window.open = (url, ...rest) => {
    const { pathname, searchParams } = new URL(url ?? "", location.href);
    if (!/\/tree\/?$/.test(pathname) || !searchParams.get("path")?.endsWith(".ipynb")) {
      return open(url, ...rest);
    }
    saveAll().then(() => (location.search = `?path=${encodeURIComponent(searchParams.get("path"))}`));
  };
}

// `saveAll()` resolves when every edit is stored.
export function helpGettingAbout(app, saveAll) {
  if (app.shell.collapseTop) keepLinksHere(saveAll);
}
