// This file saves claims and notes without leaving the page.
import {find, post, say} from './page.js';
import {enqueue, save, showActivity, titleOf} from './verdicts.js';

// claim says that the editor is working on a row's event or, if wanted is "no", no longer is.
export async function claim(row, wanted) {
  const what = `${wanted === 'no' ? 'Given up' : 'Claimed'}: ${titleOf(row)}`;
  const attempt = async () => {
    const reply = await save(row.id, what, attempt, `/rows/${row.dataset.id}/claim`, {claim: wanted});
    showActivity(row, reply.activity);
    say(what);
  };
  await attempt();
}

// A note that cannot be saved stays in its field.
document.addEventListener('submit', event => {
  const form = event.target;
  if (!form.matches('.team [action$="/note"]')) return;
  event.preventDefault();
  const row = form.closest('.row');
  const fields = new FormData(form, event.submitter);
  enqueue(async () => {
    const reply = await post(form.getAttribute('action'), fields);
    showActivity(row, reply.activity);
    if (!fields.has('note')) return;
    form.reset();
    find('.team details', row).open = false;
    row.focus({preventScroll: true});
  });
});

document.addEventListener('toggle', event => {
  if (event.target.matches('.team details[open]')) find('input', event.target).focus();
}, {capture: true});
