// It stands apart from build.d.ts, since the code that runs in browsers must not see the commands' types.
declare module 'tabyard:commands' {
  type Declared = import('../commands/define.ts').Command | import('../commands/define.ts').CommandSet;
  /** The default export of each file under src/commands/, by its path from there without `.ts`. */
  const declarations: Record<string, Declared>;
  export default declarations;
}
