// gyre:loop
import { events, resizeLane, statistics } from 'gyre:internal/doctor/loop';

export default { events, resizeLane, statistics };
