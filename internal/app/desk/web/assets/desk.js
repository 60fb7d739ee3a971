// This file handles the keyboard shortcuts and clicks on every page, and refreshes pages in the background.
import {capital, copy, copyCurrent, find, findAll, get, getPage, here, load, post, say, undoSteps} from './page.js';
import {block, busy, current, decide, enqueue, giveUp, inView, retryUnsaved, rows, select, step, undo} from './verdicts.js';
import {claim} from './team.js';
import './drafts.js';
import './suggest.js';

// unfold shows a part of the story's own page inside its row, or folds it again.
async function unfold(row, address, part) {
  if (find(part, row)) return find(part, row).remove();
  const section = find('.whole') ? find(part) : find(part, await getPage(address));
  if (!find('.whole')) find('.actions', row).before(section);
  find('textarea, input', section)?.focus();
}

function act(row, control, byKey) {
  control.closest('.menu')?.removeAttribute('open');
  const {citation, key, ofRow, warning, unfold: part} = control.dataset;
  if (citation) return copyCurrent(ofRow ?? row.dataset.id, control, warning ?? find('.warning', row).textContent);
  if (part) return unfold(row, control.href, part);
  if (control.name === 'claim') return claim(row, control.value);
  if (key === '0') return decide(row, {level: '', mark: ''}, byKey);
  if (control.name === 'domain') return block(row, control.value);
  if (control.name) return decide(row, {[control.name]: control.value}, byKey);
  control.click();
}

async function correctCitation(form, submitter) {
  const problem = find('.notice', form);
  let reply;
  try {
    reply = await post(form.getAttribute('action'), new FormData(form, submitter));
  } catch (error) {
    return Object.assign(problem, {hidden: false, textContent: `Not saved: ${error.message}.`});
  }
  problem.hidden = true;
  const row = document.getElementById(form.dataset.row);
  const warning = reply.citation_warning ?? '';
  find('.citation', form.parentElement).textContent = reply.citation;
  const button = find('[data-citation]', row);
  if (!button.dataset.ofRow) button.dataset.citation = reply.citation;
  Object.assign(find('.warning', row), {hidden: !warning, textContent: warning});
  Object.assign(find('[data-already]', row), {hidden: !reply.already_cited, textContent: 'Already cited'});
  for (const input of findAll('input', form)) input.value = [reply.citation_fields[input.name] ?? ''].flat().join('; ');
  if (submitter?.name !== 'reset') await copy(reply.citation, warning);
}

// The second half of a double click or tap is ignored, because another story may have moved under the pointer.
const doubleTap = {milliseconds: 700, pixels: 32};
let lastPress = null;
document.addEventListener('click', event => {
  const isNear = lastPress && Math.hypot(event.clientX - lastPress.clientX, event.clientY - lastPress.clientY) < doubleTap.pixels;
  if (event.detail && isNear && (busy || event.detail > 1 || event.timeStamp - lastPress.timeStamp < doubleTap.milliseconds)) {
    event.preventDefault();
    event.stopPropagation();
  }
}, {capture: true});

const buttons = {undo, retry: retryUnsaved, discard: () => giveUp(), close: () => { find('#toast').hidden = true; }};
document.addEventListener('click', event => {
  const row = event.target.closest('.row');
  const control = event.target.closest('.row :is(button[data-key], [data-unfold]), #floating button');
  for (const menu of findAll('.menu[open]')) if (!menu.contains(event.target)) menu.open = false;
  if (row && !control) select(row, false);
  if (!control) return;
  event.preventDefault();
  const byPointer = event.detail > 0;
  if (byPointer && !control.dataset.unfold && !control.dataset.citation) lastPress = event;
  enqueue(() => {
    if (!row) return buttons[control.id]();
    if (row.isConnected) select(row, false);
    return act(row, control, !byPointer);
  });
});
document.addEventListener('focusin', event => {
  const row = event.target.closest('.row');
  if (row) select(row, false);
});
document.addEventListener('submit', event => {
  const {slow, row} = event.target.dataset;
  if (row) {
    event.preventDefault();
    enqueue(() => correctCitation(event.target, event.submitter));
  } else if (slow) {
    (event.submitter?.hidden === false ? event.submitter : find('.primary', event.target)).textContent = slow;
  }
});

const follow = link => link && load(link.href);
const keys = {
  'j': () => step(+1),
  'k': () => step(-1),
  'u': undo,
  'n': () => follow(find('[rel=next]')),
  '[': () => follow(find('#sidebar [aria-current]')?.previousElementSibling),
  ']': () => follow(find('#sidebar [aria-current]')?.nextElementSibling),
};
const rowKeys = '01234abceimortwx';
function actOnCurrent(key) {
  if (!current) return rows().length && say('That was the last story of this list. Press k to go back.');
  if (!inView(current)) {
    select(current);
    throw new Error('this story was out of sight, so the key did nothing');
  }
  const control = findAll('[data-key]', current).find(each => each.dataset.key === key);
  if (key === 'b' && find('[data-invited]')) return say("Only the desk's owner can block a domain.");
  return control && act(current, control, true);
}

let going = false;
document.addEventListener('keydown', event => {
  const {key, target} = event;
  if (target.matches('input, textarea, select')) {
    if (key === 'Escape' && !event.defaultPrevented) target.blur();
    return;
  }
  // Some layouts type brackets with AltGr, which counts as Ctrl and Alt.
  if ((event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState('AltGraph') || key.length > 1) return;
  const wasGoing = going;
  going = false;
  if (key === '?') find('#keys').togglePopover();
  else if (find('#keys:popover-open')) return;
  else if (wasGoing) enqueue(() => follow(findAll('[data-go]').find(each => each.dataset.go === key)));
  else if (key === 'g') going = true;
  else if (key === '/') find('#search')?.offsetParent ? find('#search').focus() : location.assign('/entities#search');
  else if (event.repeat && key !== 'j' && key !== 'k') return;
  else if (rowKeys.includes(key)) enqueue(() => actOnCurrent(key));
  else if (Object.hasOwn(keys, key)) enqueue(keys[key]);
  else return;
  event.preventDefault();
});

// A list with stories in it only shows a notice of new arrivals, so that it does not move while it is read. An empty list reloads.
async function lookForArrivals() {
  const page = find('#page');
  const status = await get('/api/status');
  const answered = find('[data-reading]') && status.sources.some(source => source.documents || source.failures);
  // A list of what is worth citing is not disturbed by routine news.
  const arrived = find('[data-show=""] .row') ? status.latest_recommended > Number(page.dataset.latestRecommended) : status.latest > Number(page.dataset.latest);
  if (!page.isConnected || !answered && !arrived && !(find('#rescoring') && !status.rescoring)) return;
  if (!find('[data-waiting]')) find('#arrivals').hidden = false;
  else if (!busy && !document.activeElement.matches('input, select')) enqueue(() => load(here()));
}

// refresh renews the parts of a page that tell of work in the background, and leaves its forms alone.
async function refresh(address) {
  const fresh = await getPage(address);
  for (const part of findAll('[data-live]')) {
    const renewed = fresh.getElementById(part.id);
    if (renewed && renewed.innerHTML !== part.innerHTML) part.replaceChildren(...renewed.childNodes);
  }
}

const tickMilliseconds = 1500;
const ticksPerArrivalCheck = 10;
let ticks = 0;
setInterval(() => {
  const ignore = () => {}; // the next tick tries again
  ticks++;
  if (document.hidden) return;
  if (find('[data-waiting]') || find('#arrivals') && ticks % ticksPerArrivalCheck === 0) lookForArrivals().catch(ignore);
  else if (find('[data-refresh]')) refresh(find('[data-refresh]').dataset.refresh).catch(ignore);
  else if (find('[data-busy]') && !busy) enqueue(() => load(here()));
}, tickMilliseconds);

function start() {
  select(rows()[0], false);
  const chosen = find('#sidebar [aria-current]');
  const pixelsBefore = 48;
  chosen?.parentElement.scrollTo(chosen.offsetLeft - pixelsBefore, 0); // on a phone, the sidebar scrolls sideways
  chosen?.closest('aside').scrollTo(0, chosen.offsetTop - innerHeight * 2 / 3);
  if (!find('.row, .boxes, #judged')) find('#toast').hidden = true;
}
document.addEventListener('pageloaded', start);
// A change from before a reload, or from another list, can still be undone.
if (undoSteps().length) say(capital(undoSteps().at(-1).what));
start();
