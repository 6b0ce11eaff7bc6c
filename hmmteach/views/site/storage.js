// Whether the browser will keep a student's work, and what to say if it may not.
import { ask, at, note } from "./bar.js";
import site from "./site.js";

const CANNOT_STORE = "Your answers cannot be stored here: that needs an https address, and no private window.";
const IN_A_FRAME =
  "This page is inside another site. Your browser may not keep the work that you do here, and that " +
  "work will not appear when you open the course at its own address.";
const OWN_TAB = "Open in a new tab";

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Python reaches the stored files through the service worker, which must be in charge first.
async function canStore() {
  const workers = navigator.serviceWorker;
  try {
    const url = at("../service-worker.js?enableCache=false");
    localStorage[`${url}-version`] = site.version; // or JupyterLite unregisters the host's workers
    if (workers.controller?.scriptURL !== url) (await workers.register(url)).active?.postMessage("");
    while (workers.controller?.scriptURL !== url) await pause(10);
    return true;
  } catch {
    return false;
  }
}

// A browser may clear a site's storage when the disk is full, unless it has agreed not to. Firefox
// asks the person, so wait until there is some work to keep.
function askToKeepStorage() {
  addEventListener("input", () => navigator.storage?.persist?.(), { once: true, capture: true });
}

// Browsers keep the storage of a page inside another site's frame apart from its usual storage.
function isInAnotherSite() {
  try {
    return top.location.origin !== location.origin;
  } catch {
    return true;
  }
}

// Resolves to whether work can be stored.
export async function prepareStorage() {
  const stores = await canStore();
  if (stores) askToKeepStorage();
  if (isInAnotherSite()) {
    ask(IN_A_FRAME, OWN_TAB, "Stay here").then((choice) => choice === OWN_TAB && open(location.href));
  }
  if (!stores) note(CANNOT_STORE);
  return stores;
}
