import { DndContext, PointerSensor, useDraggable, useDroppable, useSensor, useSensors } from '@dnd-kit/core';
import List from 'rc-virtual-list';
import { createRef } from 'react';
import Sortable from 'sortablejs';
import { controlled, section } from './section.jsx';

const COLUMNS = ['Open', 'Done'];
const column = { display: 'inline-block', verticalAlign: 'top', width: '200px', height: '90px', border: '1px solid' };

for (const forceFallback of [false, true]) {
  section(`sortable-${forceFallback ? 'scripted' : 'native'}`, 'move', (element) => {
    element.innerHTML = COLUMNS.map((name) => `<div role=region aria-label=${name}></div>`).join('');
    element.firstChild.innerHTML = '<div style="cursor:move;padding:8px">Card</div>';
    let held = 'Open';
    const onEnd = ({ to }) => {
      held = to.ariaLabel;
    };
    for (const list of element.children) {
      Object.assign(list.style, column);
      Sortable.create(list, { group: element.id, delay: 200, forceFallback, onEnd });
    }
    return () => held;
  });
}

function Card() {
  const { attributes, listeners, setNodeRef, transform } = useDraggable({ id: 'card' });
  const style = { padding: 8, translate: transform ? `${transform.x}px ${transform.y}px` : undefined };
  return (
    <div ref={setNodeRef} style={style} {...listeners} {...attributes}>
      Card
    </div>
  );
}

function Column({ id, children }) {
  return (
    <section ref={useDroppable({ id }).setNodeRef} aria-label={id} style={column}>
      {children}
    </section>
  );
}

function Board({ place, set }) {
  const sensors = useSensors(useSensor(PointerSensor, { activationConstraint: { delay: 250, tolerance: 5 } }));
  return (
    <DndContext sensors={sensors} onDragEnd={({ over }) => over && set(over.id)}>
      {COLUMNS.map((id) => (
        <Column key={id} id={id}>
          {id === place && <Card />}
        </Column>
      ))}
    </DndContext>
  );
}

controlled('dnd-kit', 'move', 'Open', (place, set) => <Board place={place} set={set} />);

const list = createRef();
const rows = Array.from({ length: 500 }, (_, id) => ({ id }));
const draw = () => (
  <List ref={list} data={rows} height={160} itemHeight={20} itemKey="id">
    {({ id }) => (
      <button type="button" style={{ height: 20, flex: 'none' }}>
        Contact {id}
      </button>
    )}
  </List>
);
controlled('virtual-list', 'scroll', null, draw, () => list.current.getScrollInfo().y);
