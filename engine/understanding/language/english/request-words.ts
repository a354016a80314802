import { wordSet } from '../../tokens.js';

/** Verbs that name something to be done, so that speaking of one is far from asking for it. */
export const ACTIONS = wordSet(`cancel pay book buy renew reschedule close delete remove unsubscribe subscribe confirm
  activate deactivate block unblock freeze lock unlock disconnect terminate reserve register enroll apply add send move
  stop end quit leave speak talk make sign withdraw donate replace accept decline approve resend submit join erase skip`);
/** The same, unless an article makes a thing of them: "my order". */
export const ACTIONS_OR_THINGS = wordSet(`order transfer refund return change update upgrade downgrade report schedule
  refill reset deposit exchange purchase dispute claim switch request record repeat`);
/** These act on something that exists, so "cancel my booking" asks for no booking. */
export const ALTERING = wordSet(
  'cancel change reschedule pay move return renew confirm stop close delete refund track',
);

export const IRREGULAR_PASTS = new Map(
  Object.entries({
    paid: 'pay',
    made: 'make',
    bought: 'buy',
    sent: 'send',
    spoke: 'speak',
    spoken: 'speak',
    froze: 'freeze',
    frozen: 'freeze',
    withdrew: 'withdraw',
    fell: 'fall',
    fallen: 'fall',
    bled: 'bleed',
    stole: 'steal',
    stolen: 'steal',
    broke: 'break',
    broken: 'break',
    forgot: 'forget',
    forgotten: 'forget',
  }),
);

/** Words of asking and of manners, besides the fillers of every menu. */
export const ASKING = wordSet(`ahead able trying needs needing wanting hope hoped ready time here back connect transfer
  connected transferred none nothing after patch switch reach find show play start begin proceed continue set arrange place schedule request require order
  use handle sort do speaking talking someone somebody anyone quickly quick simply only still kind mind possible
  best better rang ringing phoning reason why where when who unfortunately sadly anyhow decided all else very much so lot nice day morning afternoon
  evening cheers hiya happy glad bye goodbye sir madam maam dear man mate anyway then okay both either asap immediately urgently away
  soon straight already fucking damn bloody god lord goddamn freaking stupid real live actual human over return owe
  definitely absolutely certainly honestly basically suppose reckon feel fancy rather assistance assist available us
  off down nope nah yup 1 1th way update updates details status line team desk service services`);

/** What callers have dealings about. One of these may follow an option with no article: "pay rent". */
export const THINGS = wordSet(`account appointment appointments bill bills invoice balance rent fee fees fine ticket
  tickets table room seat flight visit session class booking reservation subscription membership plan policy order orders
  payment payments card cash credit debit phone online delivery package parcel prescription medication money funds dollars
  everything something anything another new existing upcoming monthly weekly annual full outstanding overdue recent last
  general local regular usual main tech technical customer opening business office store home lunch dinner breakfast size
  tomorrow tonight week weekend month year monday tuesday wednesday thursday friday saturday sunday noon oclock am pm
  january february march april june july august september october november december people early forecast report connection statement history
  tracking enquiry enquiries inquiry query issue problem copy amount date`);
/** Nouns that end their phrase, so that what follows one describes nothing. */
export const HEADS = wordSet('bill invoice balance appointment reservation booking subscription membership visit 1');
/** What callers ask to have done with a topic, besides the actions. */
export const HANDLING = wordSet('track fix view review discuss verify correct explain read trace');

/** A caller who says that something is so wants the option that deals with it. */
export const TROUBLE = wordSet(`problem problems trouble issue issues wrong broken broke down out late slow missing lost
  stolen stuck dead faulty damaged leaking failing failed error mistake incorrect high overcharged charged expired locked
  blocked not never cannot no stopped forgot forgotten complaint delayed misspelled bad`);

export const PEOPLE = `he|she|they|someone|somebody|wife|husband|partner|spouse|mom|mum|mother|dad|father|son|daughter|sister|brother|friend|boss|doctor|neighbou?r|colleague|landlord|kids?`;
