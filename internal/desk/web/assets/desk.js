// The pages are plain forms and links. This adds the keys, undo, copying, and
// judging without leaving the page.
'use strict';

const find = (selector, within = document) => within.querySelector(selector);
const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];
const rows = () => findAll('.row:not([hidden])');
let current = null;

function select(row, scroll = true) {
  if (!row) return;
  current?.classList.remove('current');
  current = row;
  row.classList.add('current');
  if (scroll) {
    row.focus({preventScroll: true});
    row.scrollIntoView({block: 'nearest'});
  }
}

// neighbour also works from a row that has just been hidden.
function neighbour(row, step) {
  const all = findAll('.row');
  let at = all.indexOf(row) + step;
  while (all[at]?.hidden) at += step;
  return all[at];
}

let toastTimer;
function say(message, {undo = false, bad = false} = {}) {
  const toast = find('#toast');
  toast.hidden = false;
  toast.classList.toggle('bad', bad);
  find('span', toast).textContent = message;
  find('#undo').hidden = !undo;
  clearTimeout(toastTimer);
  if (!bad) toastTimer = setTimeout(() => { toast.hidden = true; }, 6000);
}

// Changes go one after another, so that quick keys and their undoing keep their order.
let queue = Promise.resolve();
let unsent = 0;
function enqueue(row, task) {
  unsent++;
  queue = queue.then(task).then(
    () => row?.classList.remove('unsaved'),
    error => {
      row?.classList.add('unsaved');
      say(`Not saved: ${error instanceof TypeError ? 'the desk does not answer' : error.message}.`, {bad: true});
    },
  ).finally(() => unsent--);
}
addEventListener('beforeunload', event => { if (unsent) event.preventDefault(); });

// Undo and block move the cursor when the desk has answered. Keys typed meanwhile
// wait, as they are meant for the row where it lands, and lapse if it never does.
let typedAhead = [];
let moving = 0;
function pressTyped() {
  while (!moving && typedAhead.length) typedAhead.shift()();
}
function enqueueMove(row, task) {
  moving++;
  enqueue(row, () => task().catch(error => {
    typedAhead = [];
    throw error;
  }));
  queue.then(() => {
    moving--;
    pressTyped();
  });
}

async function post(path, fields) {
  const response = await fetch(path, {method: 'POST', headers: {Accept: 'application/json'}, body: new URLSearchParams(fields)});
  const reply = await response.json().catch(() => ({error: response.statusText}));
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

// What undoes each change outlasts the page, so that undo works after paging.
const undoSteps = () => JSON.parse(sessionStorage.getItem('undo') ?? '[]');
const keepSteps = steps => sessionStorage.setItem('undo', JSON.stringify(steps.slice(-100)));

function boxOf({level, mark}) {
  if (mark) return mark;
  if (!level) return 'open';
  return level === 'central' || level === 'relevant' ? 'kept' : 'dismissed';
}

// recount adds a row with some verdict to the page's counts, or takes it away.
function recount(row, verdict, change) {
  const counts = [find(`[data-box=${boxOf(verdict)}]`), verdict.level && find('#judged')];
  if (boxOf(verdict) === 'open' && 'recommended' in row.dataset) {
    counts.push(find('[data-all]'), findAll('[data-of]').find(count => count.dataset.of === row.dataset.entity));
  }
  for (const count of counts.filter(Boolean)) {
    count.textContent = (Number(count.textContent.replaceAll(',', '')) + change).toLocaleString('en');
  }
}

// show is called only with what the server has stored.
function show(row, {before, after}) {
  Object.assign(row.dataset, after);
  row.classList.toggle('settled', boxOf(after) !== 'open');
  for (const button of findAll('[aria-pressed]', row)) button.setAttribute('aria-pressed', after[button.name] === button.value);
  recount(row, before, -1);
  recount(row, after, +1);
}

function decide(row, button, mayClear) {
  const path = button.form.getAttribute('action');
  const {name} = button;
  const value = mayClear && row.dataset[name] === button.value ? '' : button.value;
  const offer = Object.fromEntries(new FormData(button.form));
  enqueue(row, async () => {
    const reply = await post(path, {...offer, [name]: value});
    show(row, reply);
    keepSteps([...undoSteps(), {path, fields: {...offer, [name]: reply.before[name]}, row: row.id}]);
    say(value ? `${name === 'level' ? 'Judged' : 'Marked'} ${value}` : 'Cleared', {undo: true});
  });
  if (value) advance(row);
}

function advance(row) {
  const next = neighbour(row, +1);
  if (next) return select(next);
  // The page turns by itself only when nothing on it is left.
  queue.then(() => {
    const done = rows().every(each => each.classList.contains('settled')) && !find('.unsaved');
    if (done && find('.pages')) location.assign(find('[rel=next]')?.href ?? location.pathname + location.search);
  });
}

function block(row, domain) {
  enqueueMove(row, async () => {
    await post('/block', {domain});
    keepSteps([...undoSteps(), {path: '/block', fields: {domain, unblock: 1}}]);
    for (const each of rows()) {
      if (`.${each.dataset.domain}`.endsWith(`.${domain}`) && boxOf(each.dataset) === 'open') each.hidden = true;
    }
    if (current.hidden) select(neighbour(current, +1) ?? neighbour(current, -1));
    say(`Blocked ${domain}`, {undo: true});
  });
}

function undo() {
  let elsewhere;
  enqueueMove(null, async () => {
    const steps = undoSteps();
    const step = steps.pop();
    if (!step) return say('Nothing to undo');
    const reply = await post(step.path, step.fields);
    keepSteps(steps);
    const row = document.getElementById(step.row);
    if (row) {
      show(row, reply);
      select(row);
    } else {
      elsewhere = step.row ? step.path : location.pathname + location.search;
      typedAhead = [];
    }
    say('Undone');
  });
  queue.then(() => elsewhere && location.assign(elsewhere));
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Browsers keep the clipboard from pages that come over plain HTTP from another machine.
    document.addEventListener('copy', event => {
      event.clipboardData.setData('text/plain', text);
      event.preventDefault();
    }, {once: true});
    if (!document.execCommand('copy')) return prompt('The browser refused to copy. Here is the citation:', text);
  }
  say('Citation copied');
}

// read unfolds the document's text inside its row, or folds it again.
async function read(row, address) {
  if (find('.text', row)) return find('.text', row).remove();
  const html = await fetch(address).then(response => response.text()).catch(() => '');
  const text = find('.text', new DOMParser().parseFromString(html, 'text/html'));
  if (!text) return say('The desk does not answer.', {bad: true});
  if (!find('.text', row)) find('.actions', row).before(text);
}

function act(row, control, byKey) {
  if (control.dataset.citation) copy(control.dataset.citation);
  else if (control.dataset.key === 'r') read(row, control.href);
  else if (control.name === 'domain') block(row, control.value);
  else if (control.name) decide(row, control, !byKey || control.name === 'mark');
  else control.click();
}

document.addEventListener('click', event => {
  const row = event.target.closest('.row');
  const button = event.target.closest('button, [data-key=r]');
  select(row, false);
  if (button?.id === 'undo') undo();
  if (row && button) {
    event.preventDefault();
    act(row, button, false);
  }
});
document.addEventListener('focusin', event => select(event.target.closest('.row'), false));
document.addEventListener('submit', event => {
  const {slow} = event.target.dataset;
  if (slow && event.submitter) event.submitter.textContent = slow;
});

const keys = {
  'j': () => select(neighbour(current, +1)),
  'k': () => select(neighbour(current, -1)),
  'u': undo,
  'n': () => queue.then(() => find('[rel=next]')?.click()),
  '[': () => find('#sidebar [aria-current]')?.previousElementSibling?.click(),
  ']': () => find('#sidebar [aria-current]')?.nextElementSibling?.click(),
  '/': () => find('#search')?.offsetParent ? find('#search').focus() : location.assign('/entities#search'),
  '?': () => find('#keys').togglePopover(),
};
const controlFor = key => current && !current.hidden && findAll('[data-key]', current).find(each => each.dataset.key === key);
function actOnCurrent(key) {
  const control = controlFor(key);
  if (control) act(current, control, true);
}
let going = false;
document.addEventListener('keydown', event => {
  const {key, target} = event;
  if (target.matches('input, textarea, select')) {
    if (key === 'Escape') target.blur();
    return;
  }
  // Some layouts type brackets with AltGr, which counts as Ctrl and Alt.
  if ((event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState('AltGraph')) return;
  const wasGoing = going;
  going = key === 'g';
  if (wasGoing) typedAhead.push(() => queue.then(() => findAll('[data-go]').find(each => each.dataset.go === key)?.click()));
  else if (controlFor(key) && !event.repeat) typedAhead.push(() => actOnCurrent(key));
  else if (Object.hasOwn(keys, key)) typedAhead.push(keys[key]);
  else return;
  event.preventDefault();
  pressTyped();
});

// The list never changes under the reader's eyes: only an empty one reloads by itself.
async function lookForArrivals() {
  if (document.hidden) return;
  const status = await fetch('/api/status').then(response => response.json()).catch(() => ({}));
  const answered = find('[data-reading]') && status.sources?.some(source => source.documents || source.failures);
  if (!answered && !(status.latest > Number(document.body.dataset.latest))) return;
  if (!find('[data-waiting]')) find('#arrivals').hidden = false;
  else if (!document.activeElement.matches('input, select')) location.reload();
}

select(rows()[0], false);
const chosen = find('#sidebar [aria-current]');
chosen?.parentElement.scrollTo(chosen.offsetLeft - 48, 0); // on a phone
chosen?.closest('aside').scrollTo(0, chosen.offsetTop - innerHeight * 2 / 3);
if (find('[data-waiting]')) setInterval(lookForArrivals, 1500);
else if (find('#arrivals')) setInterval(lookForArrivals, 15000);
if (find('[data-busy]')) setInterval(() => document.activeElement.matches('input') || location.reload(), 2000);
