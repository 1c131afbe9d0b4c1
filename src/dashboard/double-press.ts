// A button that is pressed may vanish, and the second half of a double click must not hit what takes its place.
const DOUBLE_TAP = { ms: 500, pixels: 30 };

let lastButtonPress: MouseEvent | undefined;

export function ignoreDoublePresses(): void {
  const filter = (event: MouseEvent): void => {
    if (event.detail <= 1) {
      if (event.type === 'mousedown') lastButtonPress = (event.target as Element).closest('button') ? event : undefined;
    } else if (lastButtonPress) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  for (const type of ['mousedown', 'mouseup', 'click'] as const) addEventListener(type, filter, { capture: true });
}

/** The same for a finger, whose events are not counted. */
export function isSecondTap({ timeStamp, clientX, clientY }: PointerEvent): boolean {
  if (!lastButtonPress || timeStamp - lastButtonPress.timeStamp > DOUBLE_TAP.ms) return false;
  return Math.hypot(clientX - lastButtonPress.clientX, clientY - lastButtonPress.clientY) < DOUBLE_TAP.pixels;
}
