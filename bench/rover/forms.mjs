// Real apps, whose forms the rover fills at random. The truth is what the form would send, and then what the app stores.
import { startApps } from '../apps/apps.mjs';
import * as phpmyadmin from '../apps/phpmyadmin.mjs';
import * as redmine from '../apps/redmine.mjs';

const FIELD_ROLES = /^(textbox|searchbox|spinbutton|combobox|listbox|checkbox|radio)$/;

/** Runs in the page: what kind of field an element is, and what a person could give it. */
function describe(field) {
  if (!field.matches('input, select, textarea') || field.readOnly || field.disabled) return null;
  const usable = [...(field.options ?? [])].filter(
    (option) => !option.disabled && !option.hidden && option.label.trim(),
  );
  const wordsOf = ({ label }) => label.replace(/\s+/g, ' ').trim();
  // A label that two options share, with different values, names neither.
  const isClear = (option) =>
    !usable.some((other) => wordsOf(other) === wordsOf(option) && other.value !== option.value);
  const options = usable.slice(0, 60).filter(isClear);
  const { type, name, id, maxLength, checked } = field;
  return { type, name, id, maxLength, checked, options: options.map((option) => [wordsOf(option), option.value]) };
}

/** Runs in the page: what the field's form would send for it. An app may have drawn the form anew since. */
function sent({ id, name, type }, element) {
  const field = element?.isConnected ? element : (document.getElementById(id) ?? document.getElementsByName(name)[0]);
  if (type === 'checkbox' || type === 'radio') return field.checked;
  if (type === 'select-multiple') return [...field.selectedOptions].map(({ value }) => value).sort();
  const entries = field.form && name ? new FormData(field.form).getAll(name) : [];
  return entries.length === 1 ? entries[0] : field.value;
}

function gestureFor({ type, options, checked, maxLength }, random, text) {
  if (type === 'checkbox' || type === 'radio') {
    const wanted = type === 'radio' || !checked;
    return { command: wanted ? 'check' : 'uncheck', wanted };
  }
  if (type.startsWith('select')) {
    if (options.length === 0) return undefined;
    const chosen = type === 'select-one' ? [random.one(options)] : random.some(options);
    const values = chosen.map(([, value]) => value).sort();
    return {
      command: 'select',
      values: chosen.map(([label]) => label),
      wanted: type === 'select-one' ? values[0] : values,
    };
  }
  const byType = { date: random.date, number: () => String(random.between(1, 9)), time: random.time };
  const wanted =
    text ??
    (byType[type] ?? random.words)()
      .slice(0, maxLength > 0 ? maxLength : undefined)
      .trim();
  return /^(file|password)$/.test(type) ? undefined : { command: 'fill', text: wanted, wanted };
}

/** `textFor` gives a text where the app takes only some, and `skips` matches the names of fields that leave the form. */
function formScene({ open, scope, saved, textFor = () => undefined, skips = /(?!)/, nameOf = ({ name }) => name }) {
  async function next(tool, random) {
    const fields = (await tool.controls(scope)).filter(({ role }) => FIELD_ROLES.test(role));
    for (let tries = 0; tries < 30 && fields.length > 0; tries++) {
      const { ref: target } = random.one(fields);
      const field = await tool.ask(describe, target);
      const name = field && nameOf(field);
      const gesture = field && !skips.test(name) && gestureFor(field, random, textFor(name, random));
      if (!gesture) continue;
      const { command, wanted, ...args } = gesture;
      const reading = `(element) => (${sent})(${JSON.stringify({ ...field, options: undefined })}, element)`;
      const held = () => tool.ask(reading, target).catch(() => tool.ask(reading));
      return { kind: field.type, name, command, args: { target, ...args }, wanted, held };
    }
    throw new Error(`The snapshot of ${scope} has no field to set.`);
  }
  return { open, next, saved };
}

async function startPhpmyadmin(folder, port) {
  const { urls, stop } = await phpmyadmin.start(folder, port);
  const page = (route) => (tool) => tool.must('open', { url: `${urls.phpmyadmin}/index.php?route=${route}&db=shop` });
  const COLUMNS = ['customer', 'placed', 'total', 'status', 'note'];
  // A field is named by the MD5 of its column.
  const columns = await phpmyadmin.query(folder, `SELECT ${COLUMNS.map((column) => `MD5('${column}')`)}`);
  const hashes = columns[0].split('\t');
  const nameOf = ({ name }) => COLUMNS.find((_, index) => name === `fields[multi_edit][0][${hashes[index]}]`) ?? name;
  const row = formScene({
    open: page('/table/change&table=orders'),
    scope: 'table.insertRowTable:has(#field_1_3)',
    nameOf,
    skips: /^(funcs|fields_null|fields\[.*(?<!\[\])$)/,
    textFor: (name, random) => ({ placed: random.date(), total: `${random.between(1, 999)}.25` })[name],
    async saved(tool) {
      const { text } = await tool.must('click', { target: '#buttonYes' });
      const id = /Inserted row id: (\d+)/.exec(text)?.[1];
      if (!id) throw new Error(`The row was not inserted: ${text}`);
      const [cells] = await phpmyadmin.query(folder, `SELECT ${COLUMNS} FROM shop.orders WHERE id = ${id}`);
      return Object.fromEntries(cells.split('\t').map((cell, index) => [COLUMNS[index], cell]));
    },
  });
  const scenes = {
    row,
    create: formScene({
      async open(tool) {
        await page('/database/structure')(tool);
        await tool.must('fill', { target: '#createTableNameInput', text: 'fresh', submit: true });
        await tool.must('wait', { target: '#table_columns' });
      },
      scope: '#table_columns',
      // Choosing an index opens a dialog.
      skips: /^field_(key|extra)/,
    }),
    search: formScene({
      open: page('/table/search&table=orders'),
      scope: '#tbl_search_form',
      // A range opens a dialog.
      skips: /^criteriaColumnOperators/,
      textFor: (name, random) => ({ 0: '7', 2: random.date(), 3: '15.5' })[/^criteriaValues\[(\d)/.exec(name)?.[1]],
    }),
  };
  return { scenes, stop };
}

async function startRedmine(folder, port) {
  const { urls, stop } = await redmine.start(folder, port);
  const page = (route) => async (tool) => {
    const { text } = await tool.must('open', { url: `${urls.redmine}/login?back_url=${encodeURIComponent(route)}` });
    if (!text.includes('"Password')) return;
    await tool.must('fill', { target: '#username', text: redmine.LOGIN.user });
    await tool.must('fill', { target: '#password', text: redmine.LOGIN.password, submit: true });
  };
  const textFor = (name, random) =>
    ({
      'issue[start_date]': random.date(2026),
      'issue[due_date]': random.date(2028),
      'issue[parent_issue_id]': String(random.between(1, 9)),
      'issue[estimated_hours]': String(random.between(1, 40)),
      'time_entry[hours]': String(random.between(1, 8)),
    })[name];
  const issue = (route, where) =>
    formScene({
      open: page(route),
      scope: '#issue-form',
      textFor,
      skips: /^time_entry/,
      async saved(tool) {
        const subject = await tool.ask('issue_subject.value');
        if (!subject) await tool.must('fill', { target: '#issue_subject', text: 'Untitled' });
        const { text } = await tool.must('click', { target: '#issue-form input[name=commit]' });
        // The app may turn a combination down, such as an open issue under a closed one.
        if (!/created|Successful update/.test(text)) return {};
        const [row] = await redmine.query(folder, `SELECT * FROM issues ${where}`);
        const stored = Object.entries({ ...row, is_private: Boolean(row.is_private) });
        return Object.fromEntries(stored.map(([column, value]) => [`issue[${column}]`, value]));
      },
    });
  const scenes = {
    new: issue('/projects/warehouse/issues/new', 'ORDER BY id DESC LIMIT 1'),
    edit: issue('/issues/20/edit', 'WHERE id = 20'),
    settings: formScene({ open: page('/settings?tab=issues'), scope: '#tab-content-issues' }),
  };
  return { scenes, stop };
}

let npmApps;

/** Node-RED and TiddlyWiki are started together. */
function startNpmApps(folder, port) {
  npmApps ??= startApps(folder, port);
  return npmApps;
}

/** TiddlyWiki draws some time after each event. A receipt that comes too early says that nothing has changed. */
async function startTiddlyWiki(folder, port) {
  const { urls, stop } = await startNpmApps(folder, port);
  async function open(tool) {
    await tool.must('open', { url: urls.wiki });
    await tool.must('wait', { text: 'Recent' });
    await tool.must('click', { target: '.tc-page-controls button[class*=new-tiddler]' });
  }
  async function next(tool, random) {
    if (random.between(0, 1)) {
      const text = random.words();
      const [{ ref: target }] = await tool.controls('.tc-tiddler-edit-frame input.tc-titlebar');
      const held = () =>
        tool.ask(`$tw.wiki.getTiddler($tw.wiki.getTiddlerList('$:/StoryList')[0]).fields['draft.title']`);
      return { kind: 'title', command: 'fill', args: { target, text }, wanted: text, held };
    }
    const tabs = await tool.controls('.tc-sidebar-tabs-main.tc-tab-buttons');
    const { ref: target } = random.one(tabs.filter(({ text }) => !/\[(selected|checked)\]/.test(text)));
    return { kind: 'tab', command: 'click', args: { target }, wanted: true, held: ({ text }) => /^[+~]/m.test(text) };
  }
  return { scenes: { draft: { open, next } }, stop };
}

async function startNodeRed(folder, port) {
  const { urls, stop } = await startNpmApps(folder, port);
  const editor = (type) =>
    formScene({
      async open(tool) {
        await tool.must('open', { url: urls.red });
        await tool.must('wait', { text: 'Convert' });
        await tool.ask(`RED.view.importNodes([{ id: 'n', type: '${type}', x: 200, y: 200, wires: [], ...Object.fromEntries(
          Object.entries(RED.nodes.getType('${type}').defaults).map(([key, { value }]) => [key, value])) }], { touchImport: true });
          RED.editor.edit(RED.nodes.node('n'))`);
        await tool.must('wait', { target: '#node-input-name' });
      },
      scope: '#dialog-form',
      nameOf: ({ id }) => id.replace('node-input-', ''),
      // A spinner takes only numbers, and does not say so.
      textFor: (name, random) => (/^(name|url|topic|)$/.test(name) ? undefined : String(random.between(1, 9))),
      async saved(tool) {
        await tool.must('click', { target: '#node-dialog-ok' });
        return tool.ask(`const node = RED.nodes.node('n');
          Object.fromEntries(${JSON.stringify(STORED_AS_GIVEN)}.filter((key) => key in node).map((key) => [key, node[key]]))`);
      },
    });
  return { scenes: { delay: editor('delay'), csv: editor('csv'), request: editor('http request') }, stop };
}

/** The properties of Node-RED's nodes that its editors store without working on them. */
const STORED_AS_GIVEN = [
  'name',
  'url',
  'method',
  'ret',
  'pauseType',
  'temp',
  'skip',
  'multi',
  'hdrout',
  'strings',
  'persist',
];

export const FORM_APPS = [
  { name: 'phpmyadmin', start: startPhpmyadmin },
  { name: 'redmine', start: startRedmine },
  { name: 'tiddlywiki', start: startTiddlyWiki },
  { name: 'node-red', start: startNodeRed },
];
