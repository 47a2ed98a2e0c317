export const metricSourceFields = {};
