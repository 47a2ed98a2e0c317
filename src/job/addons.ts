export const jobAddonFields = {};
export const variantAddonFields = {};
