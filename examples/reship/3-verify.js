// Checks the work against the supplier's own records.
async (page) => {
  await page.goto(`${state.site}/reshipments`);
  const records = await page.locator('tbody td:first-child').allTextContents();
  return {
    records: records.length,
    asExpected: records.join() === state.reshipped.join(),
    leftForYou: state.held,
  };
};
