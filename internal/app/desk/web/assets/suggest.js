// A field with data-suggest offers the wiki's titles for the line that is being typed.
import {capital, find, findAll, get, post} from './page.js';

// Suggestions wait for a pause in the typing, in milliseconds, because a wiki may allow only a few requests a minute.
const pause = 350;
const leastLength = 3;
const maxFieldRows = 12;
const answers = new Map();
let timer;
let savedWiki;

// lineOf returns the line at the caret, with its bounds.
function lineOf({value, selectionStart}) {
  const start = value.slice(0, selectionStart).lastIndexOf('\n') + 1;
  const end = `${value}\n`.indexOf('\n', selectionStart);
  return {start, end, text: value.slice(start, end).trim()};
}

function close() {
  clearTimeout(timer);
  find('#suggestions')?.remove();
  for (const field of findAll('[data-suggest]')) field.removeAttribute('aria-activedescendant');
}

// On the first-run page the wiki is chosen in the same form, and must be saved before it is asked.
async function titlesFor(field, text) {
  if (field.form.elements.wiki) {
    const fields = [...new FormData(field.form)].filter(([name]) => ['wiki', 'contact', 'no_wiki'].includes(name));
    if (savedWiki !== String(fields)) {
      const reply = await post('/settings/wiki', fields);
      if (reply.problem) return reply;
      savedWiki = String(fields);
      answers.clear();
    }
  }
  const reply = answers.get(text) ?? await get(`/api/titles?${new URLSearchParams({q: text})}`);
  if (!reply.problem) answers.set(text, reply);
  return reply;
}

async function suggest(field) {
  const {text} = lineOf(field);
  if (text.length < leastLength) return;
  const {titles = [], problem} = await titlesFor(field, text).catch(error => ({problem: error.message}));
  if (document.activeElement !== field || lineOf(field).text !== text || !titles.length && !problem) return;
  close();
  const list = Object.assign(document.createElement('ul'), {id: 'suggestions', role: 'listbox', ariaLabel: 'Titles on the wiki'});
  for (const [i, title] of titles.entries()) {
    list.append(Object.assign(document.createElement('li'), {id: `suggestion-${i}`, role: 'option', textContent: title}));
  }
  if (problem) list.append(Object.assign(document.createElement('li'), {className: 'error', textContent: `${capital(problem)}.`}));
  field.setAttribute('aria-controls', list.id);
  field.after(list);
}

// choose puts a suggested title in the field. In a list of titles, it also starts a new line. It never submits the form.
function choose(field, title) {
  const {start, end} = lineOf(field);
  const isList = field.matches('textarea') && !('enterSubmits' in field.dataset) && end === field.value.length;
  field.setRangeText(isList ? `${title}\n` : title, start, end, 'end');
  close();
}

document.addEventListener('input', ({target}) => {
  if (!target.matches('[data-suggest]')) return;
  close();
  if (target.matches('textarea')) target.rows = Math.min(Math.max(target.rows, target.value.split('\n').length), maxFieldRows);
  timer = setTimeout(() => suggest(target), pause);
});
document.addEventListener('focusout', ({target}) => target.matches('[data-suggest]') && close());
// The field keeps the focus while a suggestion is pressed.
document.addEventListener('mousedown', event => event.target.closest('#suggestions') && event.preventDefault());
document.addEventListener('click', ({target}) => {
  if (target.matches('#suggestions [role=option]')) choose(target.parentElement.previousElementSibling, target.textContent);
});
document.addEventListener('keydown', event => {
  const {key, target: field} = event;
  if (!field.matches('[data-suggest]') || event.isComposing) return;
  const options = findAll('#suggestions [role=option]');
  const at = options.findIndex(option => option.ariaSelected === 'true');
  const move = {ArrowDown: +1, ArrowUp: -1}[key];
  if (move && options.length) {
    const next = options.at((at < 0 && move < 0 ? -1 : at + move) % options.length);
    for (const option of options) option.ariaSelected = String(option === next);
    field.setAttribute('aria-activedescendant', next.id);
  } else if (key === 'Escape' && find('#suggestions')) {
    close();
  } else if (key === 'Enter' && at >= 0) {
    choose(field, options[at].textContent);
  } else if (key === 'Enter' && !event.shiftKey && 'enterSubmits' in field.dataset) {
    field.form.requestSubmit();
  } else {
    return;
  }
  event.preventDefault();
}, {capture: true});
