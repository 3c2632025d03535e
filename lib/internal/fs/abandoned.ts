// Closes the descriptor of a FileHandle or Dir that the program dropped while it was open.
import { ledger } from 'gyre:internal/fs/calls';
import { attempt, runLater, system } from 'gyre:internal/fs/work';
import { emitWarning } from 'gyre:internal/process/warning';

export const abandoned = new FinalizationRegistry<number>((fd) => {
  ledger.collected?.(fd);
  runLater(attempt(system('close', fd)), 'FSREQCALLBACK', () => {
    emitWarning(`Closing file descriptor ${fd} on garbage collection`);
  });
});
