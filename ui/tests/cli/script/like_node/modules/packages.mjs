export { default as which } from 'modules';
