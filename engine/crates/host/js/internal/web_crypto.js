// The global `crypto`. It has no `subtle`, so that code which tests for that takes its other path.
'use strict';

const { getRandomValues, randomUUID } = require('internal/random');

module.exports = { crypto: { getRandomValues, randomUUID } };
