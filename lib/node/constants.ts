// node:constants, which older packages read instead of fs.constants and os.constants.
import { constants as crypto } from 'gyre:internal/crypto/constants';
import { constants as files } from 'gyre:internal/fs/constants';
import { dlopen, errno, priority, signals } from 'gyre:internal/os/constants';

export default Object.freeze({ ...dlopen, ...errno, ...priority, ...signals, ...files, ...crypto });
