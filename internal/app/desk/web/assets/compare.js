// The story beside the article, and the Citation needed tab.
import {copyCurrent, find, findAll} from './page.js';

document.addEventListener('click', event => {
  const button = event.target.closest('[data-copy]');
  if (button) copyCurrent(button.dataset.copy, button, button.dataset.warning);
});

// A long section opens at the sentence that is nearest to the story.
function showNearest() {
  const pixelsAbove = 48;
  for (const prose of findAll('.prose')) prose.scrollTop = (find('mark', prose)?.offsetTop ?? 0) - pixelsAbove;
}
document.addEventListener('pageloaded', showNearest);
showNearest();
