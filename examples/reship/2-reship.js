// Reships the lost orders, and stops at a warning. Run again, it goes on from `state` and leaves that order alone.
async (page) => {
  state.reshipped ??= [];
  state.held ??= {};
  for (const id of state.lost) {
    if (state.reshipped.includes(id) || id in state.held) continue;
    await page.goto(`${state.site}/orders/${id}`);
    await page.getByRole('button', { name: 'Reship' }).click();
    const warning = page.getByRole('dialog').getByRole('alert');
    if (await warning.isVisible()) {
      state.held[id] = await warning.textContent();
      return { reshipped: state.reshipped, stoppedAt: id, warning: state.held[id] };
    }
    await page.getByRole('button', { name: 'Confirm' }).click();
    await page.waitForURL('**/reshipments');
    state.reshipped.push(id);
  }
  return { reshipped: state.reshipped };
};
