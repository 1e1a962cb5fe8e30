version = 1

program {
  command = ["go", "run", "."]
}

sdk "go" {
  module "service" {
    source = "./modules/service"
  }
}
