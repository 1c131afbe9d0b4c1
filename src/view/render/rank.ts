import { NEAR_PIXELS, type PageNode } from '../../protocol/page-tree.ts';
import { LANDMARK_ROLES, RECORD_ROLES, SURROUNDING_ROLES, URGENT_ROLES } from '../../protocol/roles.ts';
import { ancestorsOf, type Line } from './layout.ts';

/** A choice of lines that grows until its room is used. A line comes with those above it, and a record whole. */
export class Selection {
  readonly chosen = new Set<Line>();
  spent = 0;

  constructor(
    private readonly lines: Line[],
    private readonly costOf: (line: Line) => number,
  ) {}

  /** Takes lines in the order given, up to the first that would bring the total past `limit`. */
  take(candidates: Line[], limit: number): void {
    for (const line of candidates) {
      if (this.chosen.has(line)) continue;
      if (!this.add(this.recordAround(line), limit) && (this.chosen.size > 0 || !this.add([line], limit))) return;
    }
  }

  private add(group: Line[], limit: number): boolean {
    const wanted = [...ancestorsOf(group[0] as Line), ...group].filter((line) => !this.chosen.has(line));
    const cost = wanted.reduce((sum, line) => sum + this.costOf(line), 0);
    if (this.spent + cost > limit) return false;
    this.spent += cost;
    for (const line of wanted) this.chosen.add(line);
    return true;
  }

  /** The lines to take together: a short record's, since a button parted from its row could pass for another row's. */
  private recordAround(line: Line): Line[] {
    if (!RECORD_ROLES.has(line.node.role) || line.end - line.index > 12) return [line];
    return this.lines.slice(line.index, line.end).filter(({ node }) => node.role !== 'fold');
  }
}

const farness = ({ node }: Line): number => Math.abs(node.distance ?? 0);
const nearestFirst = (lines: Line[]): Line[] => lines.toSorted((a, b) => farness(a) - farness(b));
const isWithin = (line: Line | undefined, test: (node: PageNode) => boolean): boolean =>
  line !== undefined && (test(line.node) || isWithin(line.parent, test));

function outlineLevel({ role, states }: PageNode): number | undefined {
  if (LANDMARK_ROLES.has(role) || role === 'table') return role === 'table' ? 3 : 0;
  if (role !== 'heading') return undefined;
  return Number(states?.find((state) => state.startsWith('level='))?.slice('level='.length) ?? 2);
}

/**
 * Chooses from a page that does not fit: dialogs and alerts, then the viewport, then what is near it, then an outline.
 * It stops there even with room to spare, since the rest is a request away and every token is paid for.
 */
export function chooseByRank(selection: Selection, lines: Line[], room: number): void {
  const content = lines.filter(({ node }) => node.role !== 'fold');
  const urgent = content.filter((line) => isWithin(line, ({ role }) => URGENT_ROLES.has(role)));
  const outline = content
    .filter(({ node }) => node.distance && outlineLevel(node) !== undefined)
    .sort((a, b) => (outlineLevel(a.node) ?? 0) - (outlineLevel(b.node) ?? 0) || farness(a) - farness(b));
  const outlineRoom = Math.min(room * 0.15, outline.length * 20);
  const precedence = (line: Line): number => {
    if (isWithin(line, ({ role }) => SURROUNDING_ROLES.has(role))) return 2;
    return line.node.floating ? 0 : 1;
  };
  const onScreen = content.filter(({ node }) => !node.distance).sort((a, b) => precedence(a) - precedence(b));

  selection.take(nearestFirst(urgent), room * 0.9);
  selection.take(onScreen, room - outlineRoom);
  selection.take(
    nearestFirst(content.filter((line) => line.node.distance && farness(line) <= NEAR_PIXELS)),
    room * 0.6,
  );
  selection.take(outline, Math.min(room, selection.spent + outlineRoom));
}
