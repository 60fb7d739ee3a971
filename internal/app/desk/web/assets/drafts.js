// Saving one of a page's forms loads the page again. This file carries over what was typed into its other forms.
import {findAll} from './page.js';

const forms = () => findAll('main form[method=post]:not(.actions, .row .team form)');
// A form's fields hide its properties of the same name, so attributes are read instead.
const keyOf = form => `${form.getAttribute('action')} ${form.querySelector('input[name=id]')?.value ?? ''}`;
const fieldsOf = form => findAll('textarea, select, input:not([type=file], [type=password], [data-secret])', form);

function isEdited(field) {
  if (field.type === 'checkbox') return field.checked !== field.defaultChecked;
  if (field.options) return field.selectedIndex !== Math.max([...field.options].findIndex(option => option.defaultSelected), 0);
  return field.value !== field.defaultValue;
}

// The hidden fields go with a draft, since they say which stored state it was based on.
document.addEventListener('submit', event => {
  if (event.target.dataset.row || event.target.getAttribute('method') !== 'post') return;
  const edited = forms().filter(form => form !== event.target && fieldsOf(form).some(isEdited));
  const draft = form => fieldsOf(form).filter(field => field.type === 'hidden' || isEdited(field)).map(({name, value, checked}) => ({name, value, checked}));
  sessionStorage.setItem('drafts', JSON.stringify(Object.fromEntries(edited.map(form => [keyOf(form), draft(form)]))));
});

const drafts = JSON.parse(sessionStorage.getItem('drafts') ?? '{}');
sessionStorage.removeItem('drafts');
for (const form of forms()) {
  const restored = (drafts[keyOf(form)] ?? []).filter(({name, value, checked}) => {
    const field = fieldsOf(form).find(each => each.name === name && (each.type !== 'checkbox' || each.value === value));
    return field && Object.assign(field, field.type === 'checkbox' ? {checked} : {value});
  });
  if (restored.length === 0) continue;
  form.closest('details')?.setAttribute('open', '');
  form.append(Object.assign(document.createElement('p'), {className: 'notice draft wide', textContent: 'Your changes here are not saved yet.'}));
}
