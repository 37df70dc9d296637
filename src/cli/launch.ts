#!/usr/bin/env node
import { createRequire } from 'node:module';
import { loadCommand } from './load-command.js';

loadCommand(createRequire(import.meta.url)).run();
