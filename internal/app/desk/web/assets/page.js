// The pages are plain forms and links. The scripts add the keys, undo, copying,
// suggestions, and judging without leaving the page. This file has what they share.

export const find = (selector, within = document) => within.querySelector(selector);
export const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];

const requestMilliseconds = 20000;
const toastMilliseconds = 8000;

// ask makes a request, and throws an error whose message can be shown.
async function ask(address, options) {
  let response;
  try {
    response = await fetch(address, {...options, signal: AbortSignal.timeout(requestMilliseconds)});
  } catch {
    throw new Error('the desk does not answer');
  }
  if (response.status === 401) throw new Error('the desk wants its token or your link again; open it in another tab');
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({}));
  // If another editor's verdict or claim is in the way, the same request goes through with the field overrule.
  throw Object.assign(new Error(reply.error ?? `the desk answered ${response.status} ${response.statusText}`), {overrule: reply.overrule});
}

const wantsJSON = {Accept: 'application/json'};
export const get = async address => (await ask(address, {headers: wantsJSON})).json();
export const post = async (address, fields) => (await ask(address, {method: 'POST', headers: wantsJSON, body: new URLSearchParams(fields)})).json();
export const getPage = async address => new DOMParser().parseFromString(await (await ask(address)).text(), 'text/html');

// The page's address without its fragment.
export const here = () => location.pathname + location.search;

// load replaces the page's content without a navigation, so that no keystroke is lost. The extra
// parameters are sent to the desk, but are not shown in the address bar.
export async function load(address, extra = {}) {
  const shown = new URL(address, location.href);
  const asked = new URL(shown);
  for (const [name, value] of Object.entries(extra)) asked.searchParams.set(name, value);
  const fresh = await getPage(asked);
  find('#page').replaceWith(find('#page', fresh));
  document.title = fresh.title;
  if (shown.pathname + shown.search !== here()) {
    history.pushState(null, '', shown);
    loaded = here();
    scrollTo(0, 0);
  }
  document.dispatchEvent(new Event('pageloaded'));
}
let loaded = here();
addEventListener('popstate', () => here() === loaded || location.reload());

export const capital = text => text.charAt(0).toUpperCase() + text.slice(1);

// The undo history is kept in session storage, so that undo still works after the editor has left the page.
const maxSteps = 100;
export const undoSteps = () => JSON.parse(sessionStorage.getItem('steps') ?? '[]');
export const keepSteps = steps => sessionStorage.setItem('steps', JSON.stringify(steps.slice(-maxSteps)));

// say shows a message. It stays while there is something to undo.
let toastTimer;
export function say(message) {
  const toast = find('#toast');
  toast.hidden = false;
  find('span', toast).textContent = message;
  find('#undo').hidden = undoSteps().length === 0;
  clearTimeout(toastTimer);
  if (find('#undo').hidden) toastTimer = setTimeout(() => { toast.hidden = true; }, toastMilliseconds);
}

async function toClipboard(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // The clipboard API is not available to a page that comes over plain HTTP from another machine.
    document.addEventListener('copy', event => {
      event.clipboardData.setData('text/plain', text);
      event.preventDefault();
    }, {once: true});
    if (!document.execCommand('copy')) {
      prompt('The browser refused to copy. Here is the citation:', text);
      return false;
    }
  }
  return true;
}

export async function copy(text, warning) {
  if (await toClipboard(text)) say(`Citation copied. ${warning}`.trim());
}

// copyCurrent copies the citation of the row with an id. It may have been corrected on another row or in another tab, so the desk is
// asked for it. The button's own is copied first, because some browsers allow copying only in the moment of a click.
export async function copyCurrent(id, button, warning) {
  if (!await toClipboard(button.dataset.citation)) return;
  const stored = await get(`/rows/${id}/citation`).catch(() => null);
  if (!stored || stored.citation === button.dataset.citation) return say(`Citation copied. ${warning}`.trim());
  button.dataset.citation = stored.citation;
  await copy(stored.citation, stored.citation_warning ?? '');
}
