version = 1

program {
  command = ["npm", "start", "--silent"]
}

sdk "typescript" {}
