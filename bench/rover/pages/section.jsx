import { useState } from 'react';
import { createRoot } from 'react-dom/client';

window.widgets = {};

/** Adds a section for a widget. `mount` fills it, and returns the way to read the widget's state. */
export function section(id, job, mount) {
  const element = Object.assign(document.createElement('section'), { id });
  element.style.marginBottom = '28px';
  document.body.append(element);
  window.widgets[id] = { id, job, read: mount(element) };
}

/** The same for a controlled React component, which `draw` makes from its value and the way to set that. */
export function controlled(id, job, initial, draw, read = (value) => value) {
  let held = initial;
  function Holder() {
    const [value, setValue] = useState(initial);
    held = value;
    return draw(value, setValue);
  }
  section(id, job, (element) => {
    createRoot(element).render(<Holder />);
    return () => read(held);
  });
}
