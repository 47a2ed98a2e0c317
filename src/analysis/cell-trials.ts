export { trialsByCase as trialsByCell, valuesOf } from './case-trials.js';
