/** Something to listen to. `Events` maps each event's name to its arguments. */
export interface EventSource<Events extends Record<keyof Events, unknown[]>> {
  /** Returns the way to stop listening. */
  on<Name extends keyof Events>(name: Name, listener: (...args: Events[Name]) => void): () => void;
}

/** An event source whose listeners cannot harm each other, or the connection that the event came over. */
export class Emitter<Events extends Record<keyof Events, unknown[]>> implements EventSource<Events> {
  private readonly listeners = new Map<keyof Events, Set<(...args: never) => void>>();

  on<Name extends keyof Events>(name: Name, listener: (...args: Events[Name]) => void): () => void {
    const listeners = this.listeners.get(name) ?? new Set();
    this.listeners.set(name, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  emit<Name extends keyof Events>(name: Name, ...args: Events[Name]): void {
    for (const listener of this.listeners.get(name) ?? []) {
      try {
        (listener as (...given: Events[Name]) => void)(...args);
      } catch (error) {
        // It is thrown again on a stack of its own, where the daemon logs it as a fault.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }

  protected removeAllListeners(): void {
    this.listeners.clear();
  }
}
