import { button, type Content, element } from '../element.js';

export function themeSwitch(): HTMLElement {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const { dataset } = document.documentElement;
  const isDark = () => (dataset.theme ? dataset.theme === 'dark' : system.matches);
  const relabel = () => node.replaceChildren(isDark() ? 'Light theme' : 'Dark theme');
  const node = button('quiet', '', () => {
    dataset.theme = isDark() ? 'light' : 'dark';
    relabel();
  });
  system.addEventListener('change', relabel);
  relabel();
  return node;
}

export function pageHeader(...controls: Content[]): HTMLElement {
  const name = element('p', '', element('b', '', 'kubemortem'), ' Lost writes in a Kubernetes audit log');
  return element('div', 'page-header', name, controls);
}
