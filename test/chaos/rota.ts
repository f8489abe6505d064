/** Strikes until there have been this many kills at random, with each other kind of blow among them. */
export async function strike(blows, kills) {
  for (let round = 1, killed = 0; killed < kills; round++) {
    await blows.waitForWork();
    if (round % 6 === 2) await blows.freeze();
    else if (round % 12 === 4 && blows.restartDatabase) await blows.restartDatabase();
    else if (round % 24 === 6) await blows.drain();
    else if (round % 12 === 9 && blows.fillDisk) await blows.fillDisk();
    else if (round % 24 === 10 && blows.stall) await blows.stall();
    else if (round % 24 === 22 && blows.silence) await blows.silence();
    else {
      await blows.kill();
      if (++killed % 50 === 0) console.log(`${killed} of ${kills} kills`);
      // These moments are too rare for a short run to hit by chance.
      if (killed % 25 === Math.min(kills, 4)) for (const aimed of blows.aimedKills) await aimed();
    }
  }
  // A restart would hide a host that never got over one of these, so no kill follows the last of them.
  for (const blow of [blows.fillDisk, blows.stall, blows.silence]) await blow?.();
}
