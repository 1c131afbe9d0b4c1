/** The tokens that may be planned for in a budget. The estimate can be a tenth low, and a budget is a promise. */
export const roomIn = (budget: number): number => budget * 0.88;
