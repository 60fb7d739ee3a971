// This file moves the cursor and saves verdicts. All keystrokes and clicks go through one queue. Each waits until the one
// before has been saved and the cursor has moved, so that it applies to the story that the editor meant.
import {capital, find, findAll, get, here, keepSteps, load, post, say, undoSteps} from './page.js';

export const rows = () => findAll('.row');
// The cursor is on no row once the last of a list is judged.
export let current = null;

export function select(row, scroll = true) {
  current?.classList.remove('current');
  current = row ?? null;
  row?.classList.add('current');
  if (row && scroll) {
    row.focus({preventScroll: true});
    row.scrollIntoView({block: 'nearest'});
  }
}

// inView reports whether enough of a row shows to tell which story it is.
export function inView(row) {
  const leastPixels = 90;
  const {top, bottom, height} = row.getBoundingClientRect();
  return Math.min(bottom, innerHeight) - Math.max(top, 0) >= Math.min(leastPixels, height);
}

// The cursor stays in the window when the editor scrolls away from it.
addEventListener('scroll', () => {
  if (busy || !current || inView(current)) return;
  const shown = rows().filter(inView);
  if (shown.length) select(shown.find(row => !isSettled(row)) ?? shown[0], false);
}, {passive: true});

export function step(by) {
  const all = rows();
  const row = current ? all[all.indexOf(current) + by] : by < 0 && all.at(-1);
  if (row) select(row);
}

const queue = [];
export let busy = false;

// enqueue runs a task in its turn. If a task fails, the waiting ones are dropped, since the cursor is not where they expect it.
export async function enqueue(task) {
  queue.push(task);
  if (busy) return;
  busy = true;
  while (queue.length) {
    try {
      await queue.shift()();
    } catch (error) {
      const lapsed = queue.splice(0).length;
      const message = [!error.isListed && `${capital(error.message)}.`, lapsed && 'The keys that you typed after that did nothing.'];
      if (message.some(Boolean)) say(message.filter(Boolean).join(' '));
    }
  }
  busy = false;
}

// These are the changes that could not be saved, by row id or domain. Each stays until it is saved or discarded.
const unsaved = new Map();
let lastFailed = null;
addEventListener('beforeunload', event => { if (busy || unsaved.size) event.preventDefault(); });

function showUnsaved() {
  for (const row of rows()) row.classList.toggle('unsaved', unsaved.has(row.id));
  const failures = [...unsaved.values()];
  find('#unsaved').hidden = failures.length === 0;
  find('#retry').textContent = failures.some(failure => failure.overrule) ? 'Overrule' : 'Retry';
  find('#unsaved span').textContent = `Not saved: ${failures.map(failure => failure.what).join('; ')}. ${capital(failures.at(-1)?.why ?? '')}.`;
}
document.addEventListener('pageloaded', showUnsaved);

// save posts a change, and notes how to try again if that fails. Only the Overrule button goes against another editor.
let overruling = false;
export async function save(about, what, retry, path, fields) {
  try {
    const overrule = overruling && unsaved.get(about)?.overrule;
    const reply = await post(path, overrule ? {...fields, overrule} : fields);
    unsaved.delete(about);
    lastFailed = null;
    return reply;
  } catch (error) {
    unsaved.set(about, {what, retry, path, why: error.message, overrule: error.overrule});
    lastFailed = about;
    find('#toast').hidden = true;
    throw Object.assign(error, {isListed: true});
  } finally {
    showUnsaved();
  }
}

export async function retryUnsaved() {
  overruling = true;
  try {
    for (const failure of [...unsaved.values()]) await failure.retry();
  } finally {
    overruling = false;
  }
}

// giveUp stops trying to save changes. The desk may have saved one and only its reply been lost, so the page asks what is stored.
export async function giveUp(abouts = [...unsaved.keys()]) {
  const paths = abouts.map(about => unsaved.get(about).path.replace(/\/claim$/, ''));
  for (const about of abouts) unsaved.delete(about);
  lastFailed = null;
  showUnsaved();
  const stored = [];
  try {
    for (const path of paths.filter(path => path !== '/block')) {
      const id = path.replace('/rows/', 'row-');
      const state = await storedState(path);
      show(id, state);
      const row = document.getElementById(id);
      if (row) stored.push(`${titleOf(row)} is in “${boxNames[state.box]}”.`);
      if (row && row === current && isSettled(row) && !find('.whole')) await advance(row, true);
    }
    if (paths.includes('/block')) await reload();
  } catch (error) {
    return say(`The change will not be tried again. It may have been saved, but ${error.message}, so reload the page when it does.`);
  }
  say(['The page shows what is stored.', ...stored].join(' '));
}

const storedState = path => get(`${path}/verdict?${new URLSearchParams({counts: listedEntity()})}`);

// reload shows the list again from its top, where the cursor then is.
async function reload(address = here()) {
  select(null);
  await load(address);
  scrollTo(0, 0);
  select(rows()[0]);
}

const boxNames = {open: 'To review', kept: 'To cite', cited: 'Cited', dismissed: 'Dismissed'};
const isSettled = row => row.classList.contains('settled');
export const titleOf = row => `“${find('h2', row).textContent.replace(/^(.{50}).{5,}$/su, '$1…')}”`;
const listedEntity = () => find('#main').dataset.entity ?? '';

// show updates a row and the counts from the desk's reply, so the page never shows a verdict that was not saved.
function show(id, {after, box, counts, activity}) {
  const row = document.getElementById(id);
  if (row) {
    Object.assign(row.dataset, {level: after.level, mark: after.mark, in: box});
    const moved = box !== row.dataset.listed;
    row.classList.toggle('settled', moved);
    Object.assign(find('.moved', row), {hidden: !moved, textContent: `Now in “${boxNames[box]}”`});
    showActivity(row, activity);
    for (const button of findAll('.actions [aria-pressed]', row)) button.setAttribute('aria-pressed', after[button.name] === button.value);
  }
  const figure = number => (number ?? 0).toLocaleString('en');
  for (const count of findAll('[data-box]')) count.textContent = figure(counts.boxes[count.dataset.box]);
  for (const count of findAll('[data-of]')) count.textContent = counts.waiting[count.dataset.of] ? figure(counts.waiting[count.dataset.of]) : '';
  for (const count of findAll('#judged')) count.textContent = figure(counts.judged);
}

// showActivity replaces what a row says of its editors. The desk has escaped their names and notes.
export function showActivity(row, html) {
  const part = find('.activity', row);
  if (part) part.innerHTML = html;
}

// decide sets a row's level or mark. After a keystroke the page scrolls to the next story, and after a click it does not scroll.
export async function decide(row, change, byKey) {
  const form = find('.actions', row);
  const path = form.getAttribute('action');
  const offered = Object.fromEntries(new FormData(form));
  const verdict = change.level ? find(`[value=${change.level}] span`, row).textContent : change.mark ? `Marked ${change.mark}` : 'Put back';
  const what = `${verdict}: ${titleOf(row)}`;
  const list = here();
  const attempt = async () => {
    const reply = await save(row.id, what, attempt, path, {...offered, ...change, counts: listedEntity()});
    const wasIn = row.dataset.in;
    show(row.id, reply);
    const {before} = reply;
    if (before.level !== reply.after.level || before.mark !== reply.after.mark || wasIn !== reply.box) {
      const fields = {...before, undoes: `${reply.after.level}/${reply.after.mark}`};
      keepSteps([...undoSteps(), {what, path, fields, list, row: row.dataset.id, offer: offered.offer ?? ''}]);
    }
    say(what);
    if (change.level === 'garbage') tellWhatSank(row.id, path, what).catch(() => {}); // the verdict is saved all the same
    if (row === current && !find('.whole')) await advance(row, byKey);
  };
  await attempt();
}

// tellWhatSank adds to the notice of a verdict, once the desk has rescored the entity's stories. The keys do not wait for it.
async function tellWhatSank(id, path, what) {
  const isShown = () => find('#toast span').textContent === what && !find('#toast').hidden;
  let state = await storedState(path);
  while (state.sank === undefined && isShown()) {
    await new Promise(resume => setTimeout(resume, 1000));
    state = await storedState(path);
  }
  if (!isShown()) return;
  if (!busy) show(id, state);
  const sank = {0: 'No other story sank', 1: '1 story about the same namesake sank'}[state.sank];
  say(`${what}. ${sank ?? `${state.sank} stories about the same namesake sank`}.`);
}

async function advance(row, byKey) {
  const all = rows();
  const next = all[all.indexOf(row) + 1];
  const nextPage = find('[rel=next]');
  const allSettled = all.every(isSettled);
  // A click does not scroll, so the cursor waits until the next story is in sight.
  if (next && (byKey || !allSettled)) return select(byKey || inView(next) ? next : row, byKey);
  // The next key must not overwrite this verdict, even if the page cannot be turned.
  select(null);
  // Verdicts change the scores of other stories, and the next page would skip those that have risen.
  // So a list that its judged stories leave is loaded again from the same place.
  const {shownBox = 'all'} = find('#main').dataset;
  if (allSettled && shownBox !== 'all') await reload();
  else if (allSettled || nextPage && byKey) await reload(nextPage?.href);
}

export async function block(row, domain) {
  const what = `Blocked ${domain}`;
  const list = here();
  const attempt = async () => {
    await save(domain, what, attempt, '/block', {domain});
    keepSteps([...undoSteps(), {what, path: '/block', fields: {domain, unblock: 1}, list, row: row.dataset.id, reload: true}]);
    say(what);
    // The list is reloaded, because only the desk knows which stories are hidden: one with a repeat on another site stays.
    const all = rows().map(each => each.id);
    const following = all.slice(all.indexOf(row.id));
    select(null);
    await load(here());
    const fresh = rows();
    select(fresh.find(each => following.includes(each.id)) ?? fresh.find(each => !all.includes(each.id)) ?? fresh.at(-1));
  };
  await attempt();
}

// undo goes back to the list in which the change was made, and to its story.
export async function undo() {
  if (lastFailed) return giveUp([lastFailed]);
  const steps = undoSteps();
  const last = steps.pop();
  if (!last) return say('Nothing to undo');
  const reply = await save('undo', `the undoing of ${last.what}`, undo, last.path, {...last.fields, counts: listedEntity()}).catch(error => {
    lastFailed = null; // so that another u tries again
    throw error;
  });
  keepSteps(steps);
  if (reply.overtaken) return say(`Not undone, because the story has had another verdict since. ${last.what}`);
  say(`Undone. ${last.what}`);
  const id = `row-${last.row}`;
  if (last.reload || !document.getElementById(id)) {
    select(null);
    await load(last.list, {at: last.row, offer: last.offer ?? ''});
  } else {
    show(id, reply);
  }
  select(document.getElementById(id));
}
