// Writing a sentence for an article, and noticing that the article has been edited.
import {capital, find, findAll, get, getPage, post, say} from './page.js';
import {current, enqueue, select} from './verdicts.js';

find('#handover[data-at-once]')?.submit();

// A sentence is kept until its event closes, since the page may be loaded again while it is being written.
const draftKey = id => `sentence-${id}`;
const typingMilliseconds = 400;
let typingTimer;

async function warnOfCloseness(form) {
  const sentence = form.elements.sentence.value;
  const {copied} = await post(`/rows/${form.dataset.write}/closeness`, {sentence});
  if (sentence !== form.elements.sentence.value) return;
  const textContent = `This is close to the source's words: “${copied}”. Put it in your own, or in quotation marks.`;
  Object.assign(find('.closeness', form), {hidden: !copied, textContent});
}

document.addEventListener('input', event => {
  const form = event.target.closest('[data-write]');
  if (!form) return;
  sessionStorage.setItem(draftKey(form.dataset.write), form.elements.sentence.value);
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => warnOfCloseness(form).catch(() => {}), typingMilliseconds); // the desk checks again at the end
});

function restoreSentences() {
  for (const form of findAll('[data-write]')) form.elements.sentence.value ||= sessionStorage.getItem(draftKey(form.dataset.write)) ?? '';
}
document.addEventListener('focusin', event => event.target.matches('[data-write] textarea') && restoreSentences());
document.addEventListener('pageloaded', restoreSentences);
restoreSentences();

// showClosed replaces a row whose event an edit has closed, and reports whether it did. The row stays in its place, as after a verdict.
async function showClosed(row) {
  const {id, listed} = row.dataset;
  if (find('.closed', row)) return false;
  const fresh = find('.row', await getPage(`/rows/${id}`));
  if (!find('.closed', fresh) || !row.isConnected) return false;
  fresh.dataset.listed = listed;
  fresh.classList.toggle('settled', listed !== fresh.dataset.in);
  Object.assign(find('.moved', fresh), {hidden: listed === fresh.dataset.in, textContent: 'Now in “Cited”'});
  row.replaceWith(fresh);
  if (row === current) select(fresh, false);
  sessionStorage.removeItem(draftKey(id));
  find('.whole > .write')?.remove();
  return true;
}

// showCited marks the sentences that an article no longer flags, and returns their number.
function showCited(section, {revision, flagged}) {
  const done = findAll('[data-claim]:not(.done)', section).filter(claim => !flagged.includes(claim.dataset.claim));
  for (const claim of done) {
    const note = Object.assign(document.createElement('p'), {className: 'closed', textContent: 'No longer flagged, as of '});
    const href = `${section.dataset.edit.replace(/action=edit$/, '')}diff=${revision}&oldid=${section.dataset.revision}`;
    note.append(Object.assign(document.createElement('a'), {href, target: '_blank', rel: 'noopener noreferrer', textContent: `revision ${revision}`}), '.');
    claim.replaceChildren(find('.claim-text', claim), note);
    claim.classList.add('done');
  }
  return done.length;
}

async function showCounts(row) {
  const {counts} = await get(`/rows/${row.dataset.id}/verdict?${new URLSearchParams({counts: find('#main').dataset.entity ?? ''})}`);
  for (const count of findAll('[data-box]')) count.textContent = (counts.boxes[count.dataset.box] ?? 0).toLocaleString('en');
  for (const count of findAll('[data-of]')) count.textContent = counts.waiting[count.dataset.of] ? counts.waiting[count.dataset.of].toLocaleString('en') : '';
}

async function showEdits(parts, articles) {
  let events = 0;
  let sentences = 0;
  for (const part of parts) {
    const article = articles.find(each => each.entity === part.dataset.article);
    if (!article || String(article.revision) === part.dataset.revision) continue;
    if (part.matches('.row')) events += await showClosed(part);
    else sentences += showCited(part, article);
    part.dataset.revision = article.revision;
  }
  if (events) await showCounts(parts[0]);
  if (events) say(events === 1 ? 'An edit to the article has closed this event.' : `Edits have closed ${events} events.`);
  if (sentences) say(sentences === 1 ? 'A sentence is no longer flagged.' : `${sentences} sentences are no longer flagged.`);
  return events + sentences;
}

// checkEdits has the desk ask the wiki about the articles on the page. Unless the editor asked for it, it speaks only of what has changed.
let checking = false;
async function checkEdits(asked) {
  const parts = findAll('[data-article]');
  if (!parts.length || checking && !asked) return;
  checking = true;
  try {
    const {articles} = await post('/edits/check', parts.map(part => ['entity', part.dataset.article]));
    enqueue(async () => await showEdits(parts, articles) || asked && say('The wiki has no edit that closes anything here.'));
  } catch (error) {
    if (asked) say(`${capital(error.message)}.`);
  } finally {
    checking = false;
  }
}

// Coming back checks at once if the editor went to the wiki from this page, and otherwise at most once a minute.
const idleMilliseconds = 60000;
const expectedMilliseconds = 30 * 60000;
let wentToWiki = -Infinity;
let checked = performance.now();
function onReturn() {
  const now = performance.now();
  if (document.hidden || now - wentToWiki > expectedMilliseconds && now - checked < idleMilliseconds) return;
  checked = now;
  checkEdits(false);
}
addEventListener('focus', onReturn);
document.addEventListener('visibilitychange', onReturn);
document.addEventListener('submit', event => { if (event.target.target === '_blank') wentToWiki = performance.now(); });
document.addEventListener('click', event => {
  if (event.target.closest('a[href*="action=edit"], a[href^="/edit?"]')) wentToWiki = performance.now();
  if (!event.target.closest('[data-check]')) return;
  event.preventDefault();
  event.target.closest('.menu')?.removeAttribute('open');
  checkEdits(true);
});
