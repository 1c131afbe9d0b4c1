// biome-ignore lint/suspicious/noExplicitAny: the one type that every function's parameters fit
type Method = (...args: any[]) => unknown;

/**
 * Puts `around` in a method's place, where the page has that method. A proxy keeps the name, the length and the
 * native look that scripts test for. `proceed` makes the original call.
 */
export function wrap<Name extends string, Owner extends Record<Name, Method>>(
  owner: Owner | undefined,
  name: Name,
  around: (proceed: () => ReturnType<Owner[Name]>, ...args: Parameters<Owner[Name]>) => unknown,
): void {
  if (typeof owner?.[name] !== 'function') return;
  owner[name] = new Proxy(owner[name], {
    apply: (original, self, args) =>
      around(
        () => Reflect.apply(original, self, args) as ReturnType<Owner[Name]>,
        ...(args as Parameters<Owner[Name]>),
      ),
  });
}
