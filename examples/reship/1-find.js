// Borrows the tab in which a person has signed in, and looks up the parcel of every overdue order.
async () => {
  const page = await tabyard.claim('Pending orders');
  state.site = new URL(page.url()).origin;
  state.lost = [];
  let seen = 0;
  for (;;) {
    const rows = page.locator('tbody tr');
    seen += await rows.count();
    for (const row of await rows.filter({ hasText: 'Overdue' }).all()) {
      const [tracking] = await Promise.all([page.waitForEvent('popup'), row.getByText('Track').click()]);
      const status = await tracking.getByRole('status').textContent();
      await tracking.close();
      if (status === 'Lost in transit') state.lost.push(await row.getByRole('link').first().textContent());
    }
    const next = page.getByRole('link', { name: 'Next' });
    if ((await next.count()) === 0) return { seen, lost: state.lost };
    await next.click();
    await page.waitForLoadState();
  }
};
