// gyre node_modules/pm2/bin/pm2 start ecosystem.config.js
// In cluster mode the workers run on whatever runs PM2's daemon, so gyre has to start that.
module.exports = {
  apps: [
    {
      name: 'service',
      script: require.resolve('./service.js'),
      exec_mode: 'cluster',
      instances: 2,
      kill_timeout: 10_000,
      listen_timeout: 10_000,
    },
  ],
};
