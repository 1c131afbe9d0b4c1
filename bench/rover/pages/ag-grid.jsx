import { AllCommunityModule, createGrid, ModuleRegistry } from 'ag-grid-community';
import { section } from './section.jsx';

ModuleRegistry.registerModules([AllCommunityModule]);

section('cell', 'cell', (element) => {
  const rowData = CITIES.map((city, index) => ({ city, note: `Remark ${100 + index}` }));
  element.style.height = '360px';
  createGrid(element, { rowData, columnDefs: [{ field: 'city' }, { field: 'note', editable: true }] });
  return () => rowData.map(({ note }) => note);
});
