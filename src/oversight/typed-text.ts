import type { TypedTexts } from '../enforcement/typed-texts.ts';
import type { Tab } from '../engine/tab.ts';
import type { World } from '../engine/world.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Operation } from '../protocol/operation.ts';

const TAKES_TEXT = /^(textbox|searchbox|combobox|spinbutton)$/;

/**
 * Keeps what a person types from the agent, in two ways. Each field that they type in shows its value no more than a
 * password does. And the text is masked wherever else it turns up: in the page, an address or a request.
 */
export class TypedText {
  /** The characters since the last click, Tab or Enter. They can span fields, as a code in six boxes does. */
  private run: string[] = [];
  private fields = new Map<number, World>();

  constructor(
    private readonly tab: Tab,
    private readonly texts: TypedTexts,
  ) {}

  /** For before the text is sent. */
  async add(op: Operation, text: string): Promise<void> {
    if (this.run.length < LIMITS.secretLength) this.run.push(...[...text].slice(0, LIMITS.secretLength));
    this.texts.setDraft(this.run.join(''));
    await Promise.allSettled(this.tab.frames.worlds.map((world) => this.markFocused(op, world)));
  }

  erase(): void {
    this.run.pop();
  }

  /** Masks what there is so far, for a receipt that goes out while the person is typing. */
  concealRun(): void {
    if (this.run.length > 0) this.texts.add(this.run.join(''));
  }

  /** For before anything that may submit a field or leave it. Editing can make its value differ from the keys. */
  async finish(op: Operation): Promise<void> {
    this.concealRun();
    this.run = [];
    const { fields } = this;
    this.fields = new Map();
    const read = async ([handle, world]: [number, World]): Promise<void> =>
      this.texts.add((await world.call(op, 'field', handle)).value);
    await Promise.allSettled([...fields].map(read));
  }

  private async markFocused(op: Operation, world: World): Promise<void> {
    const { node } = world.stalled ? {} : await world.call(op, 'focused');
    if (node?.handle === undefined || !TAKES_TEXT.test(node.role) || this.fields.has(node.handle)) return;
    this.fields.set(node.handle, world);
    await world.call(op, 'markPrivate', node.handle);
  }
}
