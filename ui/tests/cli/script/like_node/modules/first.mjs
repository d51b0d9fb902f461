console.log('first runs first');
export const value = 1;
