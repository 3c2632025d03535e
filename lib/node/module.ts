// node:module
import { Module } from 'gyre:internal/modules/commonjs';

export default Module;
