export let syntax = 'module';
export default 2;
