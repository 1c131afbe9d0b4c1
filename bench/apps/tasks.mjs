// Eight tasks. Each is judged by its app's own API or files.
import fs from 'node:fs';
import path from 'node:path';

const flows = async ({ urls }) => (await fetch(`${urls.red}/flows`)).json();
async function tiddler({ urls }, title) {
  const response = await fetch(`${urls.wiki}/recipes/default/tiddlers/${encodeURIComponent(title)}`);
  return response.ok ? response.json() : undefined;
}
const posts = ({ folder }) =>
  fs
    .readdirSync(path.join(folder, 'cms/posts'))
    .map((name) => fs.readFileSync(path.join(folder, 'cms/posts', name), 'utf8'));
const CODE = 'if (msg.payload > 0) {\n    msg.payload = msg.payload * 1.8 + 32;\n}\nreturn msg;';

export const TASKS = [
  {
    app: 'red',
    text: 'On the Sensors flow, add an inject node named Tick that sends the string hello, wire it to a new debug node, and deploy.',
    async isDone(run) {
      const nodes = await flows(run);
      const tick = nodes.find(({ type, name }) => type === 'inject' && name === 'Tick');
      return (
        tick?.payloadType === 'str' &&
        tick.payload === 'hello' &&
        nodes.some(({ id, type }) => type === 'debug' && tick.wires[0].includes(id))
      );
    },
  },
  {
    app: 'red',
    text: `Rename the function node Convert to Fahrenheit, make its code exactly this, and deploy:\n${CODE}`,
    isDone: async (run) =>
      (await flows(run)).some(({ name, func }) => name === 'Fahrenheit' && func.trimEnd() === CODE),
  },
  {
    app: 'red',
    text: 'Disable the flow Legacy, add a flow named Billing, and deploy.',
    async isDone(run) {
      const tabs = (await flows(run)).filter(({ type }) => type === 'tab');
      return (
        tabs.some(({ label, disabled }) => label === 'Legacy' && disabled) &&
        tabs.some(({ label, disabled }) => label === 'Billing' && !disabled)
      );
    },
  },
  {
    app: 'wiki',
    text: 'Create a tiddler Packing with the text "Tape and boxes", the tags todo and logistics, and a field priority with the value high.',
    async isDone(run) {
      const { text, tags = '', fields } = (await tiddler(run, 'Packing')) ?? {};
      return (
        text === 'Tape and boxes' && tags.split(' ').sort().join() === 'logistics,todo' && fields?.priority === 'high'
      );
    },
  },
  {
    app: 'wiki',
    text: 'Find the meeting that mentions the warehouse, tag it decided, and add " Due in May." to the end of its text.',
    async isDone(run) {
      const { text, tags } = await tiddler(run, 'Meeting 27');
      return text === 'Agreed to move the warehouse. Due in May.' && tags === 'decided';
    },
  },
  {
    app: 'wiki',
    text: 'Delete the tiddler Meeting 3, and set the title of the wiki to Depot.',
    isDone: async (run) =>
      !(await tiddler(run, 'Meeting 3')) &&
      Boolean(await tiddler(run, 'Meeting 30')) &&
      (await tiddler(run, '$:/SiteTitle'))?.text === 'Depot',
  },
  {
    app: 'cms',
    text: 'Log in (no password), and publish a post "Spring release" in the category Releases, for the regions Asia and Europe, with the body "Out now."',
    isDone: async (run) =>
      posts(run).some((post) =>
        [/title: Spring release/, /category: Releases/, /- Asia/, /- Europe/, /\nOut now\./].every((part) =>
          part.test(post),
        ),
      ),
  },
  {
    app: 'cms',
    text: 'Make the post "Starter kit 27" featured, set its price to 199, and publish it.',
    isDone: async (run) =>
      posts(run)
        .filter((post) => /featured: true/.test(post))
        .map((post) => /kit 27\n[\s\S]*price: 199/.test(post))
        .join() === 'true',
  },
];
