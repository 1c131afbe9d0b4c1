/** A number for each DOM node, by which the lines of two walks are paired. */
export class NodeKeys {
  private keys = new WeakMap<Node, number>();
  private last = 0;

  restart(base: number): void {
    this.keys = new WeakMap();
    this.last = base;
  }

  of(node: Node): number {
    let key = this.keys.get(node);
    if (key === undefined) {
      key = ++this.last;
      this.keys.set(node, key);
    }
    return key;
  }
}
