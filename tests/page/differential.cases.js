// Widgets and layouts on which an action of ours and Playwright's must leave the same state and the same events.

const button = (style = '', text = 'Go') => `<button id=x style="${style}">${text}</button>`;
const tall = '<div style="height:3000px"></div>';
const click = [['click', { target: '#x' }], (page) => page.click('#x')];
const on = (page, ...frames) => frames.reduce((scope, frame) => scope.frameLocator(frame), page).locator('#x');
const inFrames = (depth) => [['click', { target: '#x' }], (page) => on(page, ...Array(depth).fill('iframe')).click()];
const fill = (text) => [['fill', { target: '#x', text }], (page) => page.fill('#x', text)];
const press = (key) => [['press', { target: '#x', key }], (page) => page.press('#x', key)];
const check = [['check', { target: '#x' }], (page) => page.check('#x')];
const select = (...values) => [['select', { target: '#x', values }], (page) => page.selectOption('#x', values)];
const drag = [['drag', { from: '#x', to: '#y' }], (page) => page.dragAndDrop('#x', '#y')];

/** Documents for the cases' frames. */
export const FRAMES = {
  '/button': `${button('margin:200px 0 0 300px')}`,
  '/low': `${tall}${button()}`,
  '/nest': `${tall}<iframe src="THIS_SITE/low" width=400 height=150></iframe>`,
  '/field': '<input id=x value=old>',
};

/** name: [html, our command, Playwright's call] */
export const CASES = {
  'a button': [button(), ...click],
  'a button far below': [tall + button(), ...click],
  'a button far to the right': [button('margin-left:4000px'), ...click],
  'a button in nested scrolling boxes': [
    `<div style="height:200px;overflow:auto">${tall}<div style="height:90px;overflow:auto">${tall}${button()}</div></div>`,
    ...click,
  ],
  'a button in a box that hides its overflow': [
    `<div style="height:60px;overflow:hidden">${tall}${button()}</div>`,
    ...click,
  ],
  'a button under a bar over most of the screen': [
    `<div style="position:fixed;top:0;height:70vh;width:100%;background:#eee"></div>${tall}${button()}${tall}`,
    ...click,
  ],
  'a button on a page that scrolls smoothly': [
    `<style>html { scroll-behavior: smooth }</style>${tall}${button()}`,
    ...click,
  ],
  'a turned button': [button('margin:100px;rotate:45deg;width:200px'), ...click],
  'a button under CSS zoom': [`<div style="zoom:2.5;padding:40px">${button()}</div>`, ...click],
  'a button larger than the screen': [button('width:3000px;height:3000px'), ...click],
  'a button that is half off the screen': [button('position:fixed;left:-150px;width:200px'), ...click],
  'a button of one pixel': [button('all:unset;display:block;width:1px;height:1px', ''), ...click],
  'a see-through button': [button('opacity:0'), ...click],
  'a button under a layer that lets the pointer through': [
    `${button()}<div style="position:fixed;inset:0;pointer-events:none"></div>`,
    ...click,
  ],
  'a button whose cover goes': [
    `${button()}<div id=c style="position:fixed;inset:0"></div><script>setTimeout(() => $('c').remove(), 900)</script>`,
    ...click,
  ],
  'a button that is enabled late': [
    `<button id=x disabled>Go</button><script>setTimeout(() => { $('x').disabled = false }, 900)</script>`,
    ...click,
  ],
  'a button that grows under the pointer': [
    `<style>#x:hover { scale: 1.4; transition: scale .2s }</style>${button('margin:50px')}`,
    ...click,
  ],
  'a button that shows a tip under the pointer': [
    '<style>#x:not(:hover) i { display: none }</style><button id=x>Go<i style="position:fixed;top:99px">Tip</i></button>',
    ...click,
  ],
  'a button that pulses for ever': [
    `${button()}<script>$('x').animate({ opacity: [1, 0.4] }, { duration: 300, iterations: Infinity })</script>`,
    ...click,
  ],
  'a button that is hidden by its own press': ['<button id=x onmousedown="this.hidden = true">Go</button>', ...click],
  'a button without a box': [button('display:contents'), ...click],
  'a button in a modal dialog': [`<dialog id=d>${button()}</dialog><script>$('d').showModal()</script>`, ...click],
  'a button in a popover': [`<div id=p popover>${button()}</div><script>$('p').showPopover()</script>`, ...click],
  'a button in a shadow root': [
    `<div id=h>Slotted</div><script>$('h').attachShadow({ mode: 'open' }).innerHTML = '<button id=x style="padding:0"><b><slot></slot></b></button>'</script>`,
    ...click,
  ],
  'a link around a block': ['<a id=x href=#there><div id=in style="height:40px">Card</div></a>', ...click],
  'a link over two lines': [
    '<p style="width:200px;font:16px/40px monospace">Please read the <a id=x href=#t>terms of use</a></p>',
    ...click,
  ],
  'a link in right-to-left text': ['<div dir=rtl style="width:3000px"><a id=x href=#t>שלום</a></div>', ...click],
  'a shape': ['<svg width=200 height=200><circle id=x cx=90 cy=90 r=40 /></svg>', ...click],
  'a drawn node whose body listens': [
    '<svg><g id=x><circle cx=9 cy=20 r=9 /><rect id=body x=20 width=120 height=40 onclick="window.state = 1"/></g></svg>',
    ...click,
  ],
  'a summary': ['<details><summary id=x>More</summary>Text</details>', ...click],
  'a label': ['<label id=x for=c>Agree</label><input id=c type=checkbox>', ...click],
  'a frame': [
    '<iframe src=/button width=600 height=400 style="border:20px solid;padding:15px"></iframe>',
    ...inFrames(1),
  ],
  'a frame of another site, far below': [
    `${tall}<iframe src=OTHER_SITE/button width=600 height=400></iframe>`,
    ...inFrames(1),
  ],

  'scrolled frames across two sites': [
    `${tall}<iframe src=OTHER_SITE/nest width=600 height=300></iframe>`,
    ...inFrames(2),
  ],
  'a double click': [
    '<p id=x style="width:fit-content">word</p>',
    ['dblclick', { target: '#x' }],
    (page) => page.dblclick('#x'),
  ],
  'a right click': [
    button(),
    ['click', { target: '#x', button: 'right' }],
    (page) => page.click('#x', { button: 'right' }),
  ],
  'a middle click': [
    button(),
    ['click', { target: '#x', button: 'middle' }],
    (page) => page.click('#x', { button: 'middle' }),
  ],
  'a click with modifiers': [
    button(),
    ['click', { target: '#x', modifiers: ['Alt', 'Shift'] }],
    (page) => page.click('#x', { modifiers: ['Alt', 'Shift'] }),
  ],
  'a click at a position': [
    '<canvas id=x style="border:7px solid" onclick="window.state = [event.offsetX, event.offsetY]"></canvas>',
    ['click', { target: '#x', position: '30,20' }],
    (page) => page.click('#x', { position: { x: 30, y: 20 } }),
  ],
  'a hover': [tall + button(), ['hover', { target: '#x' }], (page) => page.hover('#x')],
  'checking a checkbox': ['<input id=x type=checkbox>', ...check],
  'checking one that is checked': ['<input id=x type=checkbox checked>', ...check],
  'checking a radio button': ['<input type=radio name=r checked><input id=x type=radio name=r>', ...check],
  'checking a switch': [
    `<div id=x role=switch aria-checked=false onclick="window.state = this.ariaChecked = true">On</div>`,
    ...check,
  ],
  unchecking: ['<input id=x type=checkbox checked>', ['uncheck', { target: '#x' }], (page) => page.uncheck('#x')],
  'filling a field': ['<input id=x value=old>', ...fill('Zoë 東京 🙂')],
  'clearing a field': ['<input id=x value=old>', ...fill('')],
  'filling a text area': ['<textarea id=x>old</textarea>', ...fill('one\ntwo')],
  'filling a number': ['<input id=x type=number value=1>', ...fill('-2.5')],
  'filling an address': ['<input id=x type=email value=a@b.c>', ...fill('d@e.f')],
  'filling a search': ['<input id=x type=search>', ...fill('abc')],
  'filling a date': ['<input id=x type=date>', ...fill('2027-03-04')],
  'filling a time': ['<input id=x type=time>', ...fill('13:45')],
  'filling a range': ['<input id=x type=range>', ...fill('70')],
  'filling a colour': ['<input id=x type=color>', ...fill('#1a73e8')],
  'filling through a label': ['<label id=x for=f>Name</label><input id=f>', ...fill('Ada')],
  'filling a covered field': ['<input id=x><div style="position:fixed;inset:0"></div>', ...fill('Ada')],
  'filling in a frame of another site': [
    '<iframe src=OTHER_SITE/field></iframe>',
    ['fill', { target: '#x', text: 'new' }],
    (page) => on(page, 'iframe').fill('new'),
  ],
  typing: [
    '<input id=x>',
    ['type', { target: '#x', text: 'aB 1!é🙂' }],
    (page) => page.locator('#x').pressSequentially('aB 1!é🙂'),
  ],
  'Enter in a form': ['<form onsubmit="window.state = 1; return false"><input id=x></form>', ...press('Enter')],
  Tab: ['<input id=x><input id=y>', ...press('Tab')],
  'Shift+Tab': ['<input id=y><input id=x>', ...press('Shift+Tab')],
  'a chord': ['<input id=x value=abc>', ...press('ControlOrMeta+a')],
  'Space on a button': [button(), ...press('Space')],
  'an arrow in a list': ['<select id=x><option>a<option>b</select>', ...press('ArrowDown')],
  'a key by its code': ['<input id=x>', ...press('Shift+Digit2')],
  'selecting by label': ['<select id=x><option value=1>One<option value=2>Two</select>', ...select('Two')],
  'selecting several': ['<select id=x multiple><option selected>a<option>b<option>c</select>', ...select('b', 'c')],
  'a native drag': [
    `<p id=x draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
    <p id=y style="margin-top:200px" ondragover="return false" ondrop="window.state = event.dataTransfer.getData('text'); return false">Done</p>`,
    ...drag,
  ],
  'a drag that a script follows': [
    `<div id=x style="position:absolute;width:50px;height:50px;user-select:none" onpointerdown="this.setPointerCapture(event.pointerId)"
    onpointermove="if (event.buttons) this.style.translate = window.state = (event.x - 33) + 'px ' + (event.y - 33) + 'px'">Node</div>
    <div id=y style="position:absolute;left:300px;top:200px;width:100px;height:100px"></div>`,
    ...drag,
  ],
};

/** Where we differ on purpose: name: [html, our command, Playwright's call, what each leaves as `state`, or 'refused']. */
export const DIFFERENCES = {
  'Text is typed after what a field holds, as after a click behind it; Playwright types before it': [
    '<input id=x value=ab oninput="window.state = this.value">',
    ['type', { target: '#x', text: 'c' }],
    (page) => page.locator('#x').pressSequentially('c'),
    { ours: 'abc', playwright: 'cab' },
  ],
  'Text that a field would cut is refused; Playwright cuts it and succeeds': [
    '<input id=x maxlength=2 oninput="window.state = this.value">',
    ...fill('abc'),
    { ours: 'refused', playwright: 'ab' },
  ],
  'A label that two options have is refused; Playwright takes the first': [
    '<select id=x onchange="window.state = this.value"><option>-<option value=1>Paris<option value=2>Paris</select>',
    ...select('Paris'),
    { ours: 'refused', playwright: '1' },
  ],
  'A card is clicked beside the button in its middle; Playwright clicks that button': [
    `<div id=x onclick="window.state ??= 'open'" style="display:grid;place-items:center;height:200px"><button onclick="window.state = 'delete'">Delete</button></div>`,
    ...click,
    { ours: 'open', playwright: 'delete' },
  ],
  'A fill ends as a key comes up, since some fields read their text only then': [
    '<input id=x onkeyup="window.state = this.value">',
    ...fill('new'),
    { ours: 'new', playwright: undefined },
  ],
  'An editor gets the keys for selecting all, which is all that editors with a model of their own follow': [
    '<div id=x contenteditable onkeydown="window.state = event.key" oninput="window.state ??= 0">old</div>',
    ...fill('new'),
    { ours: 'a', playwright: 0 },
  ],
  'A hidden checkbox is checked through its label; Playwright waits for it to be seen': [
    '<input id=x type=checkbox hidden onchange="window.state = this.checked"><label for=x>Agree</label>',
    ['check', { target: '#x' }],
    (page) => page.check('#x', { timeout: 300 }),
    { ours: true, playwright: 'refused' },
  ],
  'A click lands in a scaled frame of another site; Playwright misses it and succeeds': [
    `<iframe src=OTHER_SITE/button width=600 height=400 style="transform:scale(.5)"></iframe><script>state = 'hit'; onclick = () => { state = 'missed' }</script>`,
    ...inFrames(1),
    { ours: 'hit', playwright: 'missed' },
  ],
  'A native drag starts before the page is scrolled to a far place; Playwright scrolls first, and no drag starts': [
    `<p id=x draggable=true>Card</p>${tall}<p id=y ondragover="return false" ondrop="window.state = 1; return false">Done</p>`,
    ...drag,
    { ours: 1, playwright: undefined },
  ],
  'An element is waited for 3 s, unless a time-out says more, since a refusal tells a model more than a wait': [
    `<script>setTimeout(() => document.write('<button id=x onclick="window.state = 1">Go</button>'), 9000)</script>`,
    ...click,
    { ours: 'refused', playwright: 1 },
  ],
};
